"""The search of one site for its legal documents. It decides what to load next, and does no I/O itself."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from privobs.net.status import Failure
from privobs.pages.page import Page
from privobs.pages.scripts import (
    active_scripts,
    awaits_footer,
    code_of,
    has_packed_script,
    inline_code,
    inline_source,
    own_scripts,
)
from privobs.pages.shape import Shape, hides_site
from privobs.policies.examination import Examiner
from privobs.policies.findings import Document, Miss, obstacle_in
from privobs.policies.leads import HINTED, LIKELY, NAMED, Lead, Source

MAX_PICKERS = 2  # a country, and then a language
MAX_PRESSES = 2  # for each kind
MAX_MENUS = 3
MAX_SCRIPTS_READ = 40


class DocumentSearch:
    """Load each `best_lead()` and hand the answer to `consider()`; then read each kind's `outcome()`.

    `sitemaps` are those that robots.txt names, `known` has the URL at which an earlier visit found a kind, and `note`
    gets a sentence for each decision. The first of `kinds` is the main one: its lack justifies the costly steps.
    """

    def __init__(
        self,
        landing: Page,
        lang: str | None,
        kinds: Sequence[str] = ("privacy", "terms"),
        *,
        sitemaps: Sequence[str] = (),
        known: Mapping[str, str] | None = None,
        note: Callable[[str], None] = lambda sentence: None,
    ) -> None:
        self._kinds, self._sitemaps = kinds, sitemaps
        self._examiner = examiner = Examiner(landing, lang, kinds, known or {}, note)
        self._found, self._queue = examiner.found, examiner.queue
        self._presses = Counter[str]()
        self._leads: Iterator[Lead] | None = self._plan()

    @property
    def lang(self) -> str | None:
        """Of the page searched, which may lie behind a picker."""
        return self._examiner.lang

    def best_lead(self) -> Lead | None:
        """None ends the search. A page is asked for again only after what may have been a passing fault."""
        while lead := self._examiner.take_repeat() or next(self._leads or iter(()), None):
            if lead.is_repeat:
                return lead
            if (answer := self._examiner.answers.get(lead.address)) is None:
                self._queue.count_load(lead)
                self._examiner.drop_trees()
                return lead
            self.consider(lead, answer)
        self._leads = None
        return None

    def consider(self, lead: Lead, answer: Page | Failure) -> None:
        self._examiner.consider(lead, answer)

    def outcome(self, kind: str) -> Document | Miss:
        """Holds at any time, so a search that was cut short keeps what it had found."""
        if kind in self._found.documents:
            return self._found.documents[kind]
        if not (miss := self._found.misses.of(kind)).means_absent:
            return miss
        if self._leads is not None:
            return Miss.UNFINISHED
        if (untried := self._queue.peek(kind)) and untried.priority >= NAMED:
            return Miss.PAGE_LIMIT
        if self._examiner.lacks_parts or hides_site(self._examiner.landing):
            return Miss.UNSEEN
        return miss if self.lang else Miss.LANGUAGE

    def _plan(self) -> Iterator[Lead]:
        """From the cheap and sure to the costly and speculative."""
        examiner, found, main = self._examiner, self._found, self._kinds[0]
        self._queue.add(examiner.finder.plain_footer(self._kinds))
        if not all(map(self._queue.peek, self._kinds)):
            examiner.finder.read_landing()
        while lead := self._queue.take(dict.fromkeys(found.missing(), NAMED)):
            yield lead
        if not found.unsettled():
            return
        yield from self._follow_landing()
        if self.lang is None and not examiner.landing.rendered:
            return
        yield from self._press(only_scripted=True)
        is_unlinked = main in found.missing()
        guessed = ["/sitemap.xml"] if is_unlinked else []
        if found.missing():
            yield from self._pursue(examiner.finder.sitemaps(self._sitemaps or guessed))
        yield from self._look_inside()
        for kind in self._kinds:
            if self._scripts_may_fill(kind):
                yield from self._pursue([replace(examiner.scant[kind], render=True)])
        if (yield from self._scripts_may_link()):
            for kind in found.unlinked():
                found.reopen(kind)
                self._queue.drop(kind)
            yield Lead(examiner.landing.url, "landing", NAMED, render=True)
            yield from self._follow_landing()
            yield from self._look_inside()
        yield from self._press()
        for menu in examiner.finder.menus()[:MAX_MENUS]:
            if main in found.missing():
                yield from self._pursue([examiner.pressed(menu)])
                yield from self._press()
        if main in found.missing() and found.misses.of(main) is Miss.NO_CANDIDATE:
            yield from self._pursue(examiner.finder.other_documents(main))
        for kind in self._kinds if is_unlinked else ():
            if kind == main or main in found.documents:
                yield from self._pursue(examiner.finder.usual_paths(kind))

    def _follow_landing(self) -> Iterator[Lead]:
        """Its links, and if it is a picker, those of the version behind it."""
        examiner, found = self._examiner, self._found
        for pickers in range(MAX_PICKERS + 1):
            yield from self._pursue([*examiner.finder.landing_links(examiner.targets()), *examiner.finder.known()])
            if found.missing():
                yield from self._pursue(examiner.finder.in_other_languages(found.missing()))
            if pickers == MAX_PICKERS or not found.missing() or not (lead := examiner.finder.picked_version()):
                return
            yield examiner.pressed(lead) if lead.is_control else lead

    def _look_inside(self) -> Iterator[Lead]:
        if (main := self._kinds[0]) in self._found.missing():
            in_landing = Lead(self._examiner.landing.url, main, HINTED, source=Source.AT_HAND)
            yield from self._pursue([in_landing, *self._examiner.finder.inner_pages()], hub_floor=HINTED)

    def _press(self, *, only_scripted: bool = False) -> Iterator[Lead]:
        """The links that gave nothing when loaded. A plain link in plain HTML is most often just dead, and can wait."""
        while lead := self._best_to_press(only_scripted=only_scripted):
            self._examiner.fruitless.remove(lead)
            if (pressed := self._examiner.pressed(lead)).address not in self._examiner.answers:
                self._presses[lead.target] += 1
            yield from self._pursue([pressed])

    def _best_to_press(self, *, only_scripted: bool) -> Lead | None:
        missing = self._found.missing()
        targets = [each for each in (*missing, "hub") if missing and self._presses[each] < MAX_PRESSES]
        leads = (
            lead
            for lead in self._examiner.fruitless
            if lead.target in targets and (lead.priority >= LIKELY or (self._kinds[0] in missing and not only_scripted))
            if lead.holder and (lead.holder.rendered or lead.is_control or not only_scripted)
        )
        return max(leads, key=lambda lead: lead.priority, default=None)

    def _pursue(self, leads: Iterable[Lead] = (), hub_floor: float = LIKELY) -> Iterator[Lead]:
        """Drains the queue. Where a doubtful document has been found, only a likely lead may still replace it."""
        self._queue.add(leads)
        while True:
            floors = {kind: LIKELY if kind in self._found.documents else HINTED for kind in self._found.unsettled()}
            if missing := self._found.missing():
                floors |= {"hub": hub_floor if self._kinds[0] in missing else LIKELY, "sitemap": 0.0}
            if lead := self._queue.take(floors):
                yield lead
            elif not (missing and self._examiner.read_further()):
                return

    def _scripts_may_fill(self, kind: str) -> bool:
        """A site builds its documents alike, so the main one shows whether the others are worth a browser."""
        main = self._found.documents.get(self._kinds[0])
        is_wanted = kind in self._examiner.scant and kind in self._found.missing()
        return is_wanted and (main.page.rendered if main else kind == self._kinds[0])

    def _scripts_may_link(self) -> Generator[Lead, None, bool]:
        """Whether the landing page is worth a browser. For lack of the main document it is, unless the site's link is
        there and out of reach, or no script could add one. For less than that, a script must show a sign of the link.
        """
        examiner, found, main = self._examiner, self._found, self._kinds[0]
        wanted = [kind for kind in (*found.missing(), *found.unlinked()) if kind not in found.misses.out_of_reach]
        is_stray = main in found.ranks and not (found.ranks[main].is_final or found.ranks[main].is_named)
        if examiner.landing.rendered or not (wanted or is_stray) or not examiner.landing.has_scripts:
            return False
        if awaits_footer(examiner.landing):
            return True
        if is_stray or (main in wanted and main in found.missing()):
            return (yield from self._scripts_could_link())
        if examiner.finder.may_link(inline_source(examiner.landing), wanted):
            return True
        for url in own_scripts(examiner.landing):
            script = yield from self._read_script(url)
            if script.temporary if isinstance(script, Failure) else examiner.finder.may_link(script, wanted):
                return True
        return False

    def _scripts_could_link(self) -> Generator[Lead, None, bool]:
        """False only if every script has been read, or is gone for a browser too. It stops at the first that could."""
        finder, landing, kinds = self._examiner.finder, self._examiner.landing, self._kinds
        if Shape(landing).is_bare or has_packed_script(landing):
            return True
        urls = active_scripts(landing)
        if len(urls) > MAX_SCRIPTS_READ or any(finder.could_link(code, kinds) for code in inline_code(landing)):
            return True
        if finder.has_spare_name(self._found.unsettled()):
            return True
        for url in urls:
            script = yield from self._read_script(url)
            is_gone = isinstance(script, Failure) and obstacle_in(script) is Miss.REJECTED
            if not is_gone and (isinstance(script, Failure) or finder.could_link(script, kinds)):
                return True
        return False

    def _read_script(self, url: str) -> Generator[Lead, None, str | Failure]:
        yield (lead := Lead(url, "script"))
        answer = self._examiner.answers.pop(lead.address)
        return answer if isinstance(answer, Failure) else code_of(answer)
