"""Graph Store servers on loopback: Virtuoso, and a stand-in that can be told to misbehave."""

import shutil
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from tests.service.server import eventually, free_port, listening
from tests.support import need

# The stock file listens on every interface, and turns on replication and Zero Config.
VIRTUOSO_INI = """
[Database]
DatabaseFile=v.db
ErrorLogFile=v.log
TransactionFile=v.trx
xa_persistent_file=v.pxa
TempStorage=TempDatabase
[TempDatabase]
DatabaseFile=t.db
TransactionFile=t.trx
[Parameters]
ServerPort=127.0.0.1:{sql_port}
DisableUnixSocket=1
CaseMode=2
DirsAllowed=.
NumberOfBuffers=20000
MaxDirtyBuffers=15000
ThreadsPerQuery=2
MaxQueryMem=500M
[HTTPServer]
ServerPort=127.0.0.1:{http_port}
ServerThreads=10
MaxClientConnections=10
HTTPProxyEnabled=0
[SPARQL]
ResultSetMaxRows=10000000
MaxQueryExecutionTime=60
"""


@contextmanager
def virtuoso(folder):
    """A new database, whose login is dba/dba. `.sql_address` is for `isql-vt`."""
    program = need(shutil.which("virtuoso-t"), "Virtuoso")
    sql_port, http_port = free_port(), free_port()
    settings = VIRTUOSO_INI.format(sql_port=sql_port, http_port=http_port)
    (folder / "virtuoso.ini").write_text(settings.lstrip())
    command = [program, "+foreground", "+configfile", "virtuoso.ini"]
    with listening(command, http_port, cwd=folder) as server:
        server.sql_address = f"127.0.0.1:{sql_port}"
        eventually(lambda: f"Server online at {server.sql_address}" in server.log)
        yield server


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        server, method = self.server, self.command
        [graph] = parse_qs(urlsplit(self.path).query)["graph"]
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        server.requests.append((method, graph))
        if reply := server.interfere(method, graph, self.headers):
            return self.reply(*reply)
        if method == "PUT":
            server.graphs[graph] = body
            return self.reply(204)
        found = (server.graphs.get if method == "GET" else server.graphs.pop)(graph, None)
        return self.reply(200, {"Content-Type": "text/turtle"}, found) if found else self.reply(404)

    do_GET = do_PUT = do_DELETE = answer

    def reply(self, status, headers=None, body=b""):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@contextmanager
def stand_in():
    """`.interfere(method, graph, headers)` may give (status, headers, body) to answer instead."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.graphs, server.requests, server.interfere = {}, [], lambda *request: None
        server.url = f"http://127.0.0.1:{server.server_port}/store"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()
