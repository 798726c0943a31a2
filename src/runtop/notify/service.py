"""ntfy, Discord, Telegram, mail and the rest, through Apprise."""

import logging

from runtop.model.options import UsageError, missing_extra
from runtop.notify.destination import DeliveryError
from runtop.notify.message import Message


class Service:
    is_read_by_people = True

    def __init__(self, url: str, scheme: str) -> None:
        self.label = f"{scheme}://"  # even the host is a token or a topic in most of these URLs
        try:
            import apprise
        except ImportError:
            raise missing_extra(f"--notify {self.label}", "notify", "apprise") from None
        # Its log lines quote URLs, and would be written over the screen.
        for name in ("apprise", "urllib3"):
            logging.getLogger(name).propagate = False
            logging.getLogger(name).addHandler(logging.NullHandler())
        self._apprise = apprise.Apprise(asset=apprise.AppriseAsset(async_mode=False))
        if not self._apprise.add([url]):
            raise UsageError(
                f"--notify {self.label}: Apprise does not know this scheme, or the URL lacks a part"
            )

    def deliver(self, message: Message, timeout: float) -> None:
        from apprise import NotifyFormat, NotifyType

        critical = message.foremost.alert.severity == "critical"
        kind = NotifyType.FAILURE if critical else NotifyType.WARNING
        if not self._apprise.notify(message.body, message.title, kind, body_format=NotifyFormat.TEXT):
            raise DeliveryError("the service was not reached, or refused the message", retry=True)
