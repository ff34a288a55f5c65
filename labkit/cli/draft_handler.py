"""The server's address for a text box's edits, so that a dead or busy kernel loses nothing."""

from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import APIHandler
from tornado import web

from labkit.paths import home
from labkit.study import drafts, progress


class DraftHandler(APIHandler):
    """Stores an edit as labkit/views/text_box.js sends it."""

    auth_resource = "contents"

    @web.authenticated
    @authorized
    def post(self) -> None:
        sent, folder = self.get_json_body() or {}, home().resolve()
        if sent.get("home") != drafts.home_key() or folder not in (folder / sent["name"]).resolve().parents:
            raise web.HTTPError(404, "That box is not in this server's home.")
        keys = {key: sent[key] for key in ("template", "aids", "sitting", "edit")}
        drafts.save(sent["name"], sent["text"], progress.now(), **keys, **sent["details"])
        self.set_status(204)
        self.finish()
