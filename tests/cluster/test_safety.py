import socket
import subprocess

import psutil
import pytest

import canon
from canon.sampling.executors import checked_address

TLS = "distributed.comm.tls"


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        ("127.0.0.1:9000", "tcp://127.0.0.1:9000"),
        (" TCP://LocalHost ", "tcp://127.0.0.1:8786"),
        ("[::1]:9000", "tcp://[::1]:9000"),
        ("tls://cluster.invalid:9000/", "tls://cluster.invalid:9000"),
        ("Local", "local"),
    ],
)
def test_addresses_are_completed(typed, address):
    assert checked_address(typed) == address


@pytest.mark.parametrize(
    "address", ["cluster.invalid:8786", "tcp://192.0.2.1:8786", "0.0.0.0", "127.0.0.1.invalid", "[2001:db8::1]:1"]
)
def test_another_host_needs_tls(address):
    with pytest.raises(canon.InputError, match="needs TLS"):
        checked_address(address)


@pytest.mark.parametrize("address", ["ws://127.0.0.1:1", "127.0.0.1:1@cluster.invalid", "tcp://", "a b", ":x", "[::1"])
def test_other_text_is_no_address(address):
    with pytest.raises(canon.InputError, match="not a scheduler's address"):
        checked_address(address)


def test_a_workspace_refuses_an_unsafe_address(tmp_path):
    runs = canon.Workspace(tmp_path).create("Empty").runs
    with pytest.raises(canon.InputError, match="needs TLS"):
        runs.scheduler = "cluster.invalid:8786"
    assert runs.scheduler == ""


def certificate(folder, name):
    """A key and a certificate that is its own authority, in one file."""
    key, cert = folder / f"{name}.key", folder / f"{name}.pem"
    options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=test"
    subprocess.run(["openssl", *options.split(), "-keyout", key, "-out", cert], check=True, capture_output=True)
    cert.write_text(cert.read_text() + key.read_text())
    return str(cert)


def test_tls_admits_only_the_clusters_certificates(start_cluster, tmp_path, monkeypatch):
    ours, theirs = certificate(tmp_path, "ours"), certificate(tmp_path, "theirs")
    names = "CA_FILE", "SCHEDULER__CERT", "WORKER__CERT"
    with start_cluster(tmp_path, 1, "tls", {f"DASK_DISTRIBUTED__COMM__TLS__{n}": ours for n in names}) as cluster:
        import dask.config
        import distributed  # noqa: F401  (its defaults must exist before the block below restores the settings)

        def attempt(authority, own):
            files = {f"{TLS}.ca-file": authority, f"{TLS}.client.cert": own}
            with dask.config.set(files), canon.connect(cluster.address) as executor:
                return list(executor.map(abs, [-1, -2]))

        assert cluster.address.startswith("tls://127.0.0.1:")
        assert attempt(ours, ours) == [1, 2]
        monkeypatch.setattr("canon.sampling.cluster.SECONDS_TO_CONNECT", 1)
        for authority, own, message in [
            (None, None, "needs certificates"),
            (ours, str(tmp_path / "missing.pem"), "cannot be read"),
            (ours, theirs, "one authority"),
            (theirs, ours, "one authority"),
        ]:
            with pytest.raises(canon.CanonError, match=message):
                attempt(authority, own)


def test_a_scheduler_that_is_not_there_is_named(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("canon.sampling.cluster.SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(canon.CanonError, match=f"No scheduler answers at tcp://{address}"), canon.connect(address):
            pass


def test_a_cluster_that_canon_starts_is_private(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("os.cpu_count", lambda: 1)

    def listening():
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        alive = [process for process in processes if process.status() != psutil.STATUS_ZOMBIE]
        return {c.laddr for process in alive for c in process.net_connections() if c.status == psutil.CONN_LISTEN}

    before = listening()
    with canon.connect("local") as executor:
        assert executor.submit(abs, -3).result() == 3
        assert {address.ip for address in listening() - before} == {"127.0.0.1"}
        scheduler = executor.client.cluster.scheduler
        assert scheduler.address.startswith("tls://")
        assert not scheduler.http_application.wildcard_router.rules
        assert not scheduler.http_application.applications
    assert listening() <= before
