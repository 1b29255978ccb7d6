"""What a crawl makes of HTTP authentication at its start. The proxy answers the challenges."""

import logging

from msgspec.structs import replace

from addon.protocol.events import Exchange
from addon.protocol.policy import HttpLogin, Policy
from addon.scope import Scope
from dedup.urls import origin
from explorer.auth.given import login_url
from explorer.errors import UserError
from explorer.settings import Settings

log = logging.getLogger(__name__)


def without_answered_form(settings: Settings, policy: Policy) -> Settings:
    """The name and password of a form login may have turned out to be for a challenge."""
    return replace(settings, password="") if FirstChallenge.replaces_form(policy) else settings


class FirstChallenge:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._answers: dict[str, Exchange] = {}  # the last of each site
        self._door = ""

    @staticmethod
    def replaces_form(policy: Policy) -> bool:
        return bool(policy.http_login and policy.http_login.from_form)

    def door(self, start: str, policy: Policy) -> str:
        """The login page that the user named, if it may turn out to have a challenge and no form."""
        settings = self._settings
        if settings.http_login or not (settings.login_url and self._has_form_credentials):
            return ""
        url = login_url(settings, start)
        self._door = url if Scope(policy).contains(url) else ""
        return self._door

    def revise(self, policy: Policy, answer: Exchange) -> Policy:
        """Fleet workers get the policy, and so know which sites must not be given Basic."""
        settings, site = self._settings, origin(answer.url)
        if answer.status:
            self._answers[site] = answer
        login = policy.http_login
        if login and answer.url == self._door and answer.status == 200 and answer.has_login_form:
            login = replace(login, from_form=False)  # there is a form behind the challenge
        if not answer.challenge:
            return replace(policy, http_login=login)
        if not login and self._has_form_credentials and not answer.has_login_form:
            login = HttpLogin(settings.username, settings.password, from_form=True)
        challenges = {site: answer.challenge} | dict(policy.challenges)
        return replace(policy, http_login=login, challenges=tuple(sorted(challenges.items())))

    def conclude(self, policy: Policy) -> None:
        """Says at once if the crawl is going on without a login."""
        answers, settings = self._answers.values(), self._settings
        closed = [each for each in answers if each.status == 401 and each.challenge]
        if not policy.http_login:
            for each in closed if not settings.signs_in else ():
                log.warning("%s asks for a password (%s). Give --basic-auth.", each.url, each.challenge)
        elif closed and len(closed) == len(answers) and not any(each.has_login_form for each in closed):
            raise UserError(f"{closed[0].url} refused the name and password ({closed[0].challenge}).")
        elif not policy.challenges:
            log.warning(
                "The start page asks for no password, so it will be sent only where one is asked for."
                " For a server that never asks, give -H 'Authorization: Basic …'."
            )

    @property
    def _has_form_credentials(self) -> bool:
        return bool(self._settings.username and self._settings.password and not self._settings.login_script)
