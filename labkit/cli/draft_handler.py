"""The server's address for a text box's edits, so that a dead or busy kernel loses nothing."""

from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import APIHandler
from tornado import web

from labkit.study import drafts, progress


class DraftHandler(APIHandler):
    """Stores an edit as labkit/views/text_box.js sends it."""

    auth_resource = "kernels"  # a box may edit any file, as its kernel may

    @web.authenticated
    @authorized
    def post(self) -> None:
        sent = self.get_json_body() or {}
        if sent.get("home") != drafts.home_key():
            raise web.HTTPError(404, "That box is not in this server's home.")
        keys = {key: sent[key] for key in ("template", "base", "aids", "sitting", "edit")}
        drafts.save(sent["name"], sent["text"], progress.now(), **keys, **sent["details"])
        self.set_status(204)
        self.finish()
