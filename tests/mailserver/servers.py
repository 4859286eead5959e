"""Postfix, Dovecot and Exim, run on loopback from private folders with the shipped recipes.

None of them has a route, a transport or a name lookup that could leave the machine.
"""

import os
import shutil
import socket
import ssl
import subprocess
import sysconfig
import tempfile
from contextlib import contextmanager
from pathlib import Path

from imapclient import IMAPClient

from tests.serving import eventually, free_port

RECIPES = Path(__file__).parents[2] / "recipes"
SEARCH_PATH = os.pathsep.join([os.environ["PATH"], "/usr/sbin", "/opt/exim/usr/sbin", "/opt/spamc"])
HAMSIFT = Path(sysconfig.get_path("scripts"), "hamsift")
DOMAIN = "example.test"
PASSWORD = "correct-horse"


class MissingProgramError(Exception):
    pass


def program(name):
    if path := shutil.which(name, path=SEARCH_PATH):
        return path
    raise MissingProgramError(f"{name} is not installed: see .ci/install.d")


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def mails_in(maildir):
    return [file.read_bytes() for part in ("cur", "new") for file in maildir.glob(f"{part}/*")]


def recipe(name, replacements):
    """A shipped recipe, with only its addresses and paths changed."""
    text = (RECIPES / name).read_text()
    for old, new in replacements.items():
        text = text.replace(old, str(new))
    return text


@contextmanager
def server_folder():
    """A folder that a server can still reach after it gives up root."""
    if os.geteuid() != 0:
        raise MissingProgramError("the mail servers must be started by root")
    with tempfile.TemporaryDirectory(prefix="hamsift-", ignore_cleanup_errors=True) as name:
        Path(name).chmod(0o755)
        yield Path(name)


@contextmanager
def running(command, port, stderr=None):
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=stderr) as process:
        try:
            eventually(lambda: is_listening(port) or process.poll() is not None)
            assert process.poll() is None, f"{command[0]} did not start"
            yield
        finally:
            process.terminate()


POSTFIX_MAIN = """
compatibility_level = 3.6
queue_directory = {folder}/queue
data_directory = {folder}/data
maillog_file = {folder}/log
maillog_file_prefixes = {folder}
myhostname = mail.{domain}
mydestination =
inet_interfaces = 127.0.0.1
inet_protocols = all
alias_maps =
smtpd_peername_lookup = no
smtp_dns_support_level = disabled
default_transport = error
relay_transport = error
virtual_mailbox_domains = {domain}
virtual_transport = {transport}
in_flow_delay = 0
message_size_limit = 100000000
mailbox_size_limit = 0
virtual_mailbox_limit = 0
local_header_rewrite_clients =
"""

POSTFIX_SERVICES = """
pickup unix n - n 60 1 pickup
cleanup unix n - n - 0 cleanup
qmgr unix n - n 300 1 qmgr
rewrite unix - - n - - trivial-rewrite
bounce unix - - n - 0 bounce
defer unix - - n - 0 bounce
trace unix - - n - 0 bounce
flush unix n - n 1000? 0 flush
proxymap unix - - n - - proxymap
error unix - - n - - error
retry unix - - n - - error
discard unix - - n - - discard
lmtp unix - - n - - lmtp
anvil unix - - n - 1 anvil
scache unix - - n - 1 scache
postlog unix-dgram n - n - 1 postlogd
"""


@contextmanager
def postfix(transport, *milters, settings=""):
    """Gives an SMTP port for each milter address; "" is a port with no milter."""
    ports = [free_port() for _ in milters]
    with server_folder() as folder:
        (folder / "queue").mkdir()
        main = POSTFIX_MAIN.format(folder=folder, domain=DOMAIN, transport=transport)
        for port, milter in zip(ports, milters, strict=True):
            own = {"smtpd_milters": f"milters_{port}", "inet:127.0.0.1:11332": milter}
            main += recipe("postfix.cf", own) if milter else f"milters_{port} =\n"
        (folder / "main.cf").write_text(main + settings)
        listeners = [
            f"127.0.0.1:{port} inet n - n - - smtpd -o smtpd_milters=$milters_{port}"
            for port in ports
        ]
        (folder / "master.cf").write_text("\n".join(listeners) + POSTFIX_SERVICES)
        for name in ("main.cf", "master.cf"):
            os.utime(folder / name, (0, 0))  # Postfix pauses over a file changed just now.
        control = [program("postfix"), "-c", folder]
        subprocess.run([*control, "start"], check=True, capture_output=True)
        try:
            yield ports
        finally:
            subprocess.run([*control, "stop"], check=True, capture_output=True)


DOVECOT = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
hostname = mail.{domain}
postmaster_address = postmaster@{domain}
protocols = imap lmtp
listen = 127.0.0.1
ssl_cert = <{folder}/cert.pem
ssl_key = <{folder}/key.pem
auth_username_format = %n
auth_failure_delay = 0
mail_location = maildir:~/Maildir
mail_fsync = never
passdb {{
  driver = passwd-file
  args = {folder}/passwords
}}
passdb {{
  driver = static
  args = password={password}
}}
userdb {{
  driver = static
  args = uid=nobody gid=nogroup home={folder}/home/%n allow_all_users=yes
}}
namespace inbox {{
  inbox = yes
  mailbox Junk {{
    auto = create
    special_use = \\Junk
  }}
  mailbox Trash {{
    auto = create
    special_use = \\Trash
  }}
  mailbox Unwanted {{
    special_use = \\Trash
  }}
}}
service anvil {{
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service auth {{
  unix_listener auth-postfix {{
    mode = 0666
  }}
}}
service imap-login {{
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
"""


class Dovecot:
    """Any user name is an account."""

    def __init__(self, folder):
        self.folder = folder
        self.port, self.tls_port = free_port(), free_port()
        self.certificate = folder / "cert.pem"
        self.transport = f"lmtp:unix:{folder}/run/lmtp"
        self.postfix_logins = (
            "smtpd_sasl_auth_enable = yes\nsmtpd_sasl_type = dovecot\n"
            f"smtpd_sasl_path = {folder}/run/auth-postfix\n"
        )

    def maildir(self, user):
        return self.folder / "home" / user / "Maildir"

    def mails(self, user, folder=""):
        """What is on disk in the inbox, or in a folder such as ".Junk"."""
        return mails_in(self.maildir(user) / folder)

    def admin(self, *arguments):
        command = [program("doveadm"), "-c", self.folder / "dovecot.conf", *map(str, arguments)]
        subprocess.run(command, check=True)

    def login(self, user):
        context = ssl.create_default_context(cafile=self.certificate)
        client = IMAPClient("127.0.0.1", self.tls_port, ssl_context=context)
        client.login(user, PASSWORD)
        return client


@contextmanager
def dovecot(recipe_name=None, replacements=None, settings=""):
    """The replacements apply to the recipe and to its `teach` script."""
    with server_folder() as folder:
        server = Dovecot(folder)
        _make_certificate(folder)
        (folder / "home").mkdir()
        shutil.chown(folder / "home", "nobody")
        (folder / "passwords").write_text("accented:{PLAIN}pässwörd\n", encoding="utf-8")
        settings += DOVECOT.format(domain=DOMAIN, password=PASSWORD, **vars(server))
        if recipe_name:
            settings += _install_recipe(folder / "sieve", recipe_name, replacements)
        (folder / "dovecot.conf").write_text(settings)
        for script in folder.glob("sieve/*.sieve"):
            if str(script) in settings:
                subprocess.run(
                    [program("sievec"), "-c", folder / "dovecot.conf", script], check=True
                )
        with running([program("dovecot"), "-F", "-c", folder / "dovecot.conf"], server.port):
            yield server


def _make_certificate(folder):
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    outputs = "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
    command = [program("openssl"), *request.split(), *outputs.split()]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def _install_recipe(target, name, replacements):
    shutil.copytree(RECIPES / "dovecot", target)
    (target / "teach").write_text(recipe("dovecot/teach", replacements))
    return recipe(name, {"/etc/dovecot/hamsift": target, **replacements})


EXIM = """
primary_hostname = mail.{domain}
spool_directory = {folder}/spool
log_file_path = {folder}/spool/%slog
pid_file_path = {folder}/spool/pid
local_interfaces = <; 127.0.0.1.{port}
keep_environment =
tls_advertise_hosts =
notifier_socket =
queue_only
spamd_address = {spamd_address}
acl_smtp_rcpt = accept
acl_smtp_data = check_data

begin acl
check_data:
{acl}
accept

begin authenticators
anyone:
  driver = plaintext
  public_name = PLAIN
  server_condition = yes
"""


@contextmanager
def exim(spamd_address, acl=""):
    """Gives an SMTP port, and a function that lists the mail that Exim has accepted."""
    port = free_port()
    with server_folder() as folder:
        command = [program("exim4"), "-C", folder / "exim.conf"]
        (folder / "spool").mkdir()
        shutil.chown(folder / "spool", "Debian-exim", "Debian-exim")
        acl = recipe("exim.acl", {}) + acl
        settings = {"spamd_address": spamd_address, "acl": acl, "port": port}
        (folder / "exim.conf").write_text(EXIM.format(domain=DOMAIN, folder=folder, **settings))

        def accepted():
            ids = [path.name.removesuffix("-H") for path in sorted(folder.glob("spool/input/*-H"))]
            return [subprocess.check_output([*command, "-Mvc", id]) for id in ids]

        with running([*command, "-bdf"], port):
            yield port, accepted
