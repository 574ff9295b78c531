// No mathematics here: Python drew every frame, and a slider only chooses which one shows.

const root = document.documentElement;

function remembered(theme) {
  try {
    if (theme) localStorage.logitproofTheme = theme;
    return localStorage.logitproofTheme ?? "";
  } catch {
    return theme ?? ""; // Some browsers give local files no storage.
  }
}

function showFrame(slider) {
  let frame = 0;
  for (const input of slider.querySelectorAll("input")) {
    const values = JSON.parse(input.dataset.values);
    input.ariaValueText = input.nextElementSibling.value = values[input.value];
    frame = frame * values.length + input.valueAsNumber;
  }
  for (const part of slider.querySelectorAll("[data-frame]")) {
    part.classList.toggle("shown", Number(part.dataset.frame) === frame);
  }
}

root.style.colorScheme = remembered();

addEventListener("DOMContentLoaded", () => {
  for (const slider of document.querySelectorAll(".slider")) {
    slider.oninput = () => showFrame(slider);
    showFrame(slider);
  }
  document.querySelector("#theme").onclick = () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const now = root.style.colorScheme || system;
    root.style.colorScheme = remembered(now === "dark" ? "light" : "dark");
  };
  const menu = document.querySelector("#menu");
  menu.addEventListener("click", () => (menu.ariaExpanded = menu.ariaExpanded === "false"));
  document.querySelector("nav > ul").addEventListener("click", () => (menu.ariaExpanded = false));
});
