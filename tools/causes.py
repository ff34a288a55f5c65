"""Why an install stopped, and the way out. Standard library only."""

import platform
import re
import sysconfig

_NO_NETWORK = "A memory stick from your instructor needs no network."
# What pip said, and what to tell the student. The first that fits is the cause.
_CAUSES = {
    r"SOCKS support|unsupported scheme socks|Unable to determine SOCKS|key_proxy_ssl_context": (
        "pip's own settings name a SOCKS proxy, which it cannot use. Remove `proxy` from the file that "
        f"`python -m pip config debug` shows, and set ALL_PROXY to that address. {_NO_NETWORK}"
    ),
    r"No space left|Errno 28|Errno 122|WinError 112": (
        "The disk is full. The course needs about 700 MB: free that much, or move its folder to another disk."
    ),
    r"Permission denied|Read-only file system|WinError (5|32)\b": (
        "A file could not be written. Close the course if it is open, and keep its folder in a place of your "
        "own that OneDrive does not sync. If an antivirus held the file for a moment, start again."
    ),
    r"CERTIFICATE_VERIFY_FAILED": (
        "The server's certificate was refused. Check this computer's date. If a proxy or an antivirus reads "
        f"your traffic, set PIP_CERT to the file of its certificate. {_NO_NETWORK}"
    ),
    r"ProxyError|proxy URL|Proxy URL": (
        "The proxy did not let pip through. Start your proxy program, or correct or remove HTTPS_PROXY, "
        f"ALL_PROXY and the system's proxy setting. {_NO_NETWORK}"
    ),
    r"Connection|[Tt]imed out|Timeout|IncompleteRead|[Ii]ncomplete.download|SSLError|HASHES": (
        "The connection failed or broke off. Finished downloads are kept, so the same command goes on from "
        f"here. If the package index is blocked, set PIP_INDEX_URL to a mirror that you trust. {_NO_NETWORK}"
    ),
    r"HTTP error|from versions: none": (
        "The package index refused, or lacks the package named above. Set PIP_INDEX_URL to a mirror that you "
        f"trust, or HTTPS_PROXY to a proxy. {_NO_NETWORK}"
    ),
    r"No matching distribution": (
        "The package named above has no release for this Python ({python}) in your package index. Use a "
        "64-bit Python 3.11 to 3.15, on Windows the x64 one. If you do, choose a more up-to-date mirror."
    ),
}
_WRONG_STICK = {
    r"No matching distribution|is invalid|not a zip file": (
        "The folder `wheels` has no whole copy of the package named above for this Python ({python}). "
        "Copy the course from the stick again, and use a Python that wheels/README.txt names. Or delete "
        "`wheels`, to install from the network."
    )
}


class InstallFailed(Exception):
    """Holds what pip, or the program that unpacks wheels, printed."""

    def explain(self, from_stick: bool = False) -> str:
        """The last words, then their cause and the way out."""
        said = str(self).strip()
        causes = {**_WRONG_STICK, **_CAUSES} if from_stick else _CAUSES
        unknown = f"Delete the folder .venv, which holds none of your work, to start afresh. {_NO_NETWORK}"
        advice = next((advice for sign, advice in causes.items() if re.search(sign, said)), unknown)
        python = f"{platform.python_version()}, {sysconfig.get_platform()}"
        last = [line[:300] for line in said.splitlines()[-3:]]
        return "\n".join(["", *last, "", f"The install stopped. {advice.format(python=python)}"])
