"""Say what is wrong with a learner's own logistic regression, from how it behaves.

`check_functions` takes live functions, and `check_files` takes files, notebooks and folders.
A check goes through these modules in order:

    _files, _child          a process for each file, under caps
    _source, _loader        load the definitions and skip the script (_imports has the stand-ins)
    _subjects               list the functions, and all that each one reads
    _search                 try ways of calling each (_bindings, _layouts, _names; _probe calls)
    _matching               compare the outputs with the right ones and with each known mistake
    _consistency            settle on ways of calling that the rest of the file bears out
    _suspects, _casting     tell attempts from helpers and decoys
    _audits, _agreement     look for side effects and saturation; fit the gradient to the cost
    _judge, _findings       reach the verdict, and put it into words
"""

from ._files import check_files, find_files
from ._program import check_functions
from ._report import Report

__all__ = ["Report", "check_files", "check_functions", "find_files"]
