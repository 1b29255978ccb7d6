"""The mitmproxy addon: options, life cycle, and hooks that pass each flow to the traffic it belongs to."""

import asyncio
import ipaddress
import logging
import os
import socket
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from mitmproxy import connection, ctx, exceptions, http, tls
from mitmproxy.addonmanager import Loader
from mitmproxy.proxy.server_hooks import ServerConnectionHookData

from addon.protocol import limits
from addon.protocol.messages import (
    LINK_HEADER,
    LINK_HOST,
    Arm,
    Compact,
    Configure,
    DryRun,
    Envelope,
    Fatal,
    Flush,
    Message,
    Reply,
)
from addon.protocol.policy import Policy
from addon.protocol.tag import TAG_HEADER, decode_tag
from addon.proxy.compat import read_responses_as_chromium, undivert, unknown_options
from addon.proxy.control_link import ControlLink
from addon.proxy.cookie_bytes import escape_cookies, restore_cookies
from addon.proxy.credentials import Credentials, Tunnels
from addon.proxy.explorer_traffic import ExplorerTraffic
from addon.proxy.extractor_process import ExtractorProcess
from addon.proxy.flows import plain_request
from addon.proxy.gate_check import GateCheck
from addon.proxy.http_auth import Authenticator
from addon.proxy.manual_traffic import ManualTraffic
from addon.proxy.pinning import Pinning
from addon.scope.rules import check_patterns
from addon.storage.recorder import Forwarder, Recorder
from addon.storage.store import StoreError
from addon.system.callers import ProcessTree, is_own_users


def _is_local(client: connection.Client) -> bool:
    return ipaddress.ip_address(client.peername[0].removeprefix("::ffff:").partition("%")[0]).is_loopback


def _own_policy() -> Policy:
    return Policy(scope=tuple(ctx.options.gillnet_scope), exclude=tuple(ctx.options.gillnet_exclude))


class Gillnet:
    _recorder: Recorder | Forwarder
    _manual: ManualTraffic
    _crawl: ProcessTree  # the processes of the explorer that linked last

    def __init__(self, embedded: bool = False) -> None:
        self._embedded = embedded  # started by an explorer, and of no use without it
        self._folder: Path | None = None
        self._reader = ExtractorProcess(lambda finding: self._recorder.add(finding))
        self._ticking: asyncio.Task[None] | None = None
        self._serving: asyncio.Task[None] | None = None
        self._linking = asyncio.Lock()
        self._opening = asyncio.Lock()
        self._link: ControlLink | None = None
        self._explorers: list[ExplorerTraffic] = []  # the linked one last; others still have connections
        self._check: GateCheck | None = None
        self._tunnels = Tunnels()
        self._credentials = Credentials(Policy())
        self._pinning = Pinning(Policy())
        self._authenticator = Authenticator(lambda reason: self._send(Fatal(reason)))
        self._failed = False
        self._ran = False

    def load(self, loader: Loader) -> None:
        loader.add_option("gillnet_output", str, "gillnet-out", "The folder to record into.")
        loader.add_option("gillnet_scope", Sequence[str], [], "Record only this, not each site you open.")
        loader.add_option("gillnet_exclude", Sequence[str], [], "Do not record URLs that match.")
        loader.add_option("gillnet_store_pages", bool, False, "Keep every response body.")
        loader.add_option("gillnet_remote", bool, False, "Accept clients that are not on this machine.")

    def configure(self, updated: set[str]) -> None:
        if self._ticking and {"gillnet_scope", "gillnet_exclude"} & set(updated):
            try:
                self._scope_manual(_own_policy())
            except ValueError as error:
                raise exceptions.OptionsError(str(error)) from None  # type: ignore[no-untyped-call]

    def running(self) -> None:
        if self._ran:
            return
        self._ran = True
        try:
            self.start()
        except (StoreError, ValueError) as error:
            self._fail(str(error))

    def start(self) -> None:
        if self._ticking:
            return
        if unknown := [name for name in unknown_options() if name.startswith("gillnet_")]:
            raise ValueError(f"Gillnet has no option {unknown[0]}. mitmdump --options lists those it has.")
        check_patterns(_own_policy())
        read_responses_as_chromium()
        if output := ctx.options.gillnet_output:
            self._folder = Path(output).expanduser().absolute()
            self._recorder = Recorder(self._folder, ctx.options.gillnet_store_pages)
            logging.info("Gillnet records into %s.", self._folder)
        elif self._embedded:
            self._recorder = Forwarder(self._send)
        else:
            raise ValueError("gillnet_output must name a folder.")
        self._manual = ManualTraffic(self._recorder, self._reader)
        self._scope_manual(_own_policy())
        self._ticking = asyncio.create_task(self._tick())

    def done(self) -> None:
        if not self._ticking:
            return
        self._ticking.cancel()
        self._reader.close()
        self._record_unanswered(0)
        try:
            self._recorder.close()
        except StoreError as error:
            self._fail(str(error))
        for explorer in self._explorers:
            explorer.gate.disconnect()  # at once: after a reload of the script, no hook is ours
        if self._link:
            self._link.close()
        self._ticking = None

    # Connections

    def client_connected(self, client: connection.Client) -> None:
        if not self._ran:  # mitmproxy listens a moment before it calls `running`
            self.running()
        if not self._ticking or self._failed:
            client.error = "Gillnet is not recording."
        elif not (_is_local(client) or ctx.options.gillnet_remote):
            client.error = "Gillnet serves this machine only, unless gillnet_remote is set."
            logging.warning(client.error)
        elif self._embedded and not self._gated(client):
            refusal, client.error = client.error, "The caller is not known yet."  # so that a fault refuses
            if self._crawl.is_peer(client.peername, client.sockname):
                client.error = refusal

    def http_connect(self, flow: http.HTTPFlow) -> None:
        self._tunnels.add(flow.client_conn)
        if explorer := self._gated(flow.client_conn):
            explorer.gate.revoke(flow.client_conn)

    def tls_clienthello(self, data: tls.ClientHelloData) -> None:
        # HTTP/1.1 costs the proxy less, and lets one stuck request be cut off without its neighbours.
        # NTLM needs it too.
        if self._explorer_of(client := data.context.client) or (self._embedded and self._authenticator.login):
            client.alpn, client.alpn_offers = b"http/1.1", [b"http/1.1"]

    def tls_start_server(self, data: tls.TlsData) -> None:
        if self._follows_policy(data.context.client):
            self._credentials.start_tls(data)

    def server_connect(self, data: ServerConnectionHookData) -> None:
        if (explorer := self._gated(data.client)) and not explorer.gate.permits(data.client):
            data.server.error = "Gillnet lets only judged requests through."
        elif self._follows_policy(data.client):
            self._pinning.connect(data.server)

    def server_connect_error(self, data: ServerConnectionHookData) -> None:
        undivert(data.server)

    def http_connect_upstream(self, flow: http.HTTPFlow) -> None:
        if self._follows_policy(flow.client_conn):
            self._pinning.ask_upstream(flow.request)

    async def server_connected(self, data: ServerConnectionHookData) -> None:
        undivert(data.server)
        if explorer := self._gated(data.client):
            await explorer.server_connected(data.client, data.server)

    # Flows

    async def request(self, flow: http.HTTPFlow) -> None:
        if self._authenticator.is_resending(flow):  # it has been judged, and only its headers change
            await self._authenticator.resume(flow)
            return
        self._tunnels.remove_proxy_password(flow)
        if self._follows_policy(flow.client_conn):
            restore_cookies(flow.request)
            if flow.server_conn.via and flow.request.scheme == "http":
                self._pinning.ask_upstream(flow.request)
        if explorer := self._gated(flow.client_conn):
            try:
                self._credentials.request(flow)
                await explorer.request(flow)
            except Exception:  # mitmproxy would log it, and send the request on
                flow.response = http.Response.make(502, "Gillnet could not judge this request.")
                raise
        elif flow.request.host == LINK_HOST:
            flow.response = http.Response.make(await self._accept_link(flow))
        else:
            if decode_tag(flow.request.headers.get(TAG_HEADER, "")):
                del flow.request.headers[TAG_HEADER]
            if self._embedded:
                self._credentials.request(flow)
                self._authenticator.add_basic(flow.request, url := plain_request(flow.request).url, False)
                self._authenticator.begin(flow, url)
            self._manual.request(flow)

    def responseheaders(self, flow: http.HTTPFlow) -> None:
        assert flow.response
        if self._authenticator.takes_response(flow):
            return
        if self._follows_policy(flow.client_conn):
            escape_cookies(flow.response)
        self._traffic_of(flow).responseheaders(flow)

    def response(self, flow: http.HTTPFlow) -> None:
        self._traffic_of(flow).response(flow)

    def error(self, flow: http.HTTPFlow) -> None:
        self._traffic_of(flow).error(flow)

    def websocket_message(self, flow: http.HTTPFlow) -> None:
        self._traffic_of(flow).websocket_message(flow)

    def _explorer_of(self, client: connection.Client) -> ExplorerTraffic | None:
        return next((explorer for explorer in self._explorers if explorer.gate.serves(client)), None)

    def _gated(self, client: connection.Client) -> ExplorerTraffic | GateCheck | None:
        """The owner of the gate that the client came in through, if it did."""
        return self._check if self._check and self._check.gate.serves(client) else self._explorer_of(client)

    def _follows_policy(self, client: connection.Client) -> bool:
        """False for the user's own traffic through their own mitmdump."""
        return self._embedded or self._gated(client) is not None

    def _traffic_of(self, flow: http.HTTPFlow) -> ExplorerTraffic | ManualTraffic:
        return self._explorer_of(flow.client_conn) or self._manual

    # The link

    async def link_to_parent(self, inherited: socket.socket) -> None:
        self._begin_serving(await ControlLink.over(inherited, self._folder), os.getppid())

    async def _accept_link(self, flow: http.HTTPFlow) -> int:
        client = flow.client_conn
        try:
            port, token, pid = flow.request.headers.get(LINK_HEADER, "").split()
            if not (_is_local(client) and is_own_users(int(pid), client.peername, client.sockname)):
                return 403
        except ValueError:
            return 403
        async with self._linking:
            if self._serving:  # the last explorer may have left only a moment ago
                await asyncio.wait([self._serving], timeout=0.5)
            if self._link:
                return 409
            try:
                self._begin_serving(await ControlLink.call_back(int(port), token, self._folder), int(pid))
            except (OSError, ValueError, OverflowError):
                return 400
        return 204

    def _begin_serving(self, link: ControlLink, explorer_pid: int) -> None:
        self._link, self._crawl = link, ProcessTree(explorer_pid)
        self._serving = asyncio.create_task(self._serve(link))

    async def _serve(self, link: ControlLink) -> None:
        explorer = None
        self._authenticator.forget()
        try:
            explorer = ExplorerTraffic(self._recorder, self._reader, link.send, self._authenticator)
            self._explorers = [*(old for old in self._explorers if old.gate.is_in_use), explorer]
            await link.serve(partial(self._obey, explorer))
        except Exception as error:
            link.send(Fatal(f"Nothing was sent, because the proxy cannot guard a crawl: {error!r}."))
            await link.serve(lambda _: asyncio.sleep(0))  # hanging up first could lose that message
        finally:
            link.close()
            if explorer:
                await explorer.gate.close()
            self._link = None
            if self._embedded:
                ctx.master.shutdown()  # type: ignore[no-untyped-call]

    async def _obey(self, explorer: ExplorerTraffic, envelope: Envelope) -> None:
        error, would_send = "", False
        try:
            match command := envelope.command:
                case Configure(policy):
                    self._configure(explorer, policy, by_hand=True)
                case Arm(policy):
                    self._configure(explorer, policy, by_hand=False)
                    await self._open_gate(explorer)
                case Flush(hints):
                    # A plain flush comes often, and most requests in flight are about to be answered.
                    self._record_unanswered(0 if hints else limits.UNANSWERED_SECONDS)
                    if hints:
                        await self._reader.drain()
                    await self._recorder.flush()
                case Compact():
                    explorer.stop()
                    self._record_unanswered(0)
                    self._recorder.compact()
                case DryRun(request, cause):
                    would_send = explorer.dry_run(request, cause)
                case _:
                    explorer.obey(command)
        except StoreError as failure:
            self._fail(str(failure))
            return
        except Exception as failure:  # the explorer waits for a reply, whatever went wrong
            error = str(failure) or type(failure).__name__
        self._send(Reply(envelope.id, self._recorder.counts, explorer.gate.port, error, would_send))

    def _configure(self, explorer: ExplorerTraffic, policy: Policy, by_hand: bool) -> None:
        check_patterns(policy)
        self._recorder.configure(policy)
        self._credentials = Credentials(policy, follow_moves=by_hand)
        self._pinning = Pinning(policy)
        self._authenticator.configure(policy)
        explorer.arm(policy)
        if not (ctx.options.gillnet_scope or ctx.options.gillnet_exclude):
            self._manual.configure(policy)

    async def _open_gate(self, explorer: ExplorerTraffic) -> None:
        async with self._opening:
            if not explorer.gate.port:
                self._check = GateCheck()
                await self._check.run()
            await explorer.gate.open(self._crawl.is_peer)

    def _send(self, message: Message) -> None:
        if self._link:
            self._link.send(message)

    # Housekeeping

    def _scope_manual(self, policy: Policy) -> None:
        self._manual.configure(policy, strict=bool(policy.scope))

    async def _tick(self) -> None:
        while not self._failed:
            await asyncio.sleep(limits.TICK_SECONDS)
            try:
                self._record_unanswered(limits.UNANSWERED_SECONDS)
                for explorer in self._explorers:
                    explorer.enforce_deadlines()
                self._recorder.commit()
            except StoreError as error:
                self._fail(str(error))
            except Exception:
                logging.exception("Gillnet failed while recording.")

    def _record_unanswered(self, patience: float) -> None:
        self._manual.record_unanswered(patience)
        for explorer in self._explorers:
            explorer.record_unanswered(patience)

    def _fail(self, reason: str) -> None:
        """Traffic that cannot be recorded must not go on."""
        if self._failed:
            return
        self._failed = True
        if self._link:
            self._link.send(Fatal(reason))
            self._link.close()
        if not (self._embedded and self._link):
            logging.error(reason)
        ctx.master.shutdown()  # type: ignore[no-untyped-call]
