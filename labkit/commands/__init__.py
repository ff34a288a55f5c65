"""One module for each family of commands.

Each has `register(commands)`, which sets `run`: a function from the parsed arguments to an exit status.
A command imports what it needs when it runs, so that the others do not pay for it.
"""

import argparse
from typing import TypeAlias

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
