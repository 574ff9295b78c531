def test_copies_every_example_and_replaces_nothing(cli, tmp_path, monkeypatch, pytestconfig):
    def contents(folder):
        return {path.name: path.read_bytes() for path in folder.glob("[!_.]*")}

    monkeypatch.chdir(tmp_path)
    assert cli("examples")[0] == 0
    assert contents(tmp_path / "examples") == contents(pytestconfig.rootpath / "examples")

    (tmp_path / "examples" / "learner.py").write_text("my own work")
    status, out, _ = cli("examples")
    assert (status, "Wrote" in out) == (0, False)
    assert (tmp_path / "examples" / "learner.py").read_text() == "my own work"


def test_a_file_in_the_way_gets_a_message(cli, tmp_path):
    (tmp_path / "taken").touch()
    status, _, err = cli("examples", "--out", tmp_path / "taken")
    assert (status, "taken" in err) == (2, True)
