from labkit.commands import Commands


def register(commands: Commands) -> None: ...
