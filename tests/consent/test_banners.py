"""Every case is a site in one real browser. What a site saw is read from its server's log."""

import asyncio
from typing import NamedTuple

import pytest

from privobs.consent.answering import answer_banner, find_banner, pass_wall
from privobs.consent.banners import BannerOperator
from privobs.consent.platforms import known_platforms
from privobs.net.loopback import LocalWeb, Reply
from privobs.observations.records import Banner, BannerType
from tests.support.banners import ACCEPT, ASKING, REJECT, SAVE, box, choices, layer, page, two_layers
from tests.support.tabs import browsers_on

NECESSARY = box("Strictly necessary", "checked disabled")
SWITCH = """<div role="switch" aria-checked="true" onclick="this.ariaChecked = this.ariaChecked != 'true'">Ads</div>"""
SHADOW = """const root = document.body.appendChild(document.createElement("x-y")).attachShadow({mode: "closed"});
root.innerHTML = `<div style="position:fixed;bottom:0">%s<button>Accept</button><button>Decline</button></div>`;
root.querySelectorAll("button").forEach((button, second) => {
  button.onclick = () => { choose(second ? "none" : "all"); root.innerHTML = "" }
})"""
FRAME = f"""<p>{ASKING}</p><button onclick="parent.postMessage('all', '*')">Accept all</button>
<button onclick="parent.postMessage('none', '*')">Reject all</button>"""
PAIR = """<p>%s <button onclick="this.parentNode.dataset.is='on'">Agree</button>
<button onclick="this.parentNode.dataset.is='off'; this.className='picked'">Disagree</button></p>"""
RADIOS = """<label><input type="radio" name="ads" id="yes" checked>Accept</label>
<label><input type="radio" name="ads">Reject</label>
<button onclick="choose(yes.checked ? 'some' : 'none')">Save</button>"""
INTEREST_TAB = """<button onclick="window.seen = true;
  this.insertAdjacentHTML('afterend', '<label><input type=checkbox checked>Profiles</label>')">Legitimate interest
</button><button onclick="window.seen ? save() : choose('some')">Save</button>"""
ONE_CHANGE_A_FRAME = """let busy;
onchange = () => { busy && tell("lost"); busy = true; requestAnimationFrame(() => setTimeout(() => busy = false)) }"""
OPT_OUT = '<a href="/form">Do not sell</a>'
POLICY = """<meta http-equiv="Content-Security-Policy"
content="default-src 'self' 'unsafe-inline'; require-trusted-types-for 'script'">"""


def button(text, action="choose('none')", attributes=""):
    return f'<button {attributes} onclick="{action}">{text}</button>'


def opt_out_box(label, attributes=""):
    return page(layer(box(label, attributes) + ACCEPT + button("Save", "choose($(':checked') ? 'none' : 'some')")))


def renamed_switch(when_on, when_off, state):
    rename = f"this.ariaLabel = this.checked ? '{when_on}' : '{when_off}'"
    switch = f'<input type="checkbox" {state} aria-label="{when_on if state else when_off}" onchange="{rename}">'
    return page(two_layers(switch + SAVE))


def dialog(text, controls, attributes=""):
    return f'<div role="dialog" style="position:fixed;inset:0;z-index:99" {attributes}><p>{text}</p>{controls}</div>'


YES_NO = button("Yes", "tell('yes')") + button("No", "tell('no')")
AGE_GATE = dialog("Are you over 18 years of age? This site uses cookies.", YES_NO + box("Remember me"))
SLOWLY = button("Reject all", "tell('none'); setTimeout(hide, 1000)")
TOPICS = dialog("Which news shall we send?", box("Sport") + button("Save", "tell('news')"), "id=news hidden")

REFUSED = {
    "do-not-sell-box": opt_out_box("Do not sell or share my personal information"),
    "opted-out-already": opt_out_box("Opt out of advertising", "checked"),
    "disabling-box": opt_out_box("Google Analytics deaktivieren"),
    "disabled-already": opt_out_box("Disable analytics", "checked"),
    "label-names-the-action": renamed_switch("Disable analytics", "Enable analytics", "checked"),
    "label-names-the-state": renamed_switch("Analytics accepté", "Analytics refusé", ""),
    "folded-necessary": page(
        two_layers(
            """<a role="button" data-toggle="tab" data-target="necessary" onclick="tell('unfolded')">Necessary</a>"""
            + box("Ads")
            + SAVE
        )
    ),
    "states-on-switch": page(
        two_layers(f"<fieldset><legend>Ads</legend><div><p>We show offers.</p>{box('Off On')}</div></fieldset>{SAVE}")
    ),
    "slow-to-close": page(
        f"<div id=cookie-aware-app>{layer(ACCEPT + SLOWLY)}{button('Submit your profile', 'tell(`profile`)')}</div>"
    ),
    "under-an-age-gate": page(layer(ACCEPT + REJECT) + AGE_GATE),
    "dialog-follows": page(layer(ACCEPT + button("Reject all", "choose('none'); news.hidden = false")) + TOPICS),
    "mentions-age": page(layer(button("Accept", "") + button("Decline"), f"{ASKING} Under 16 years? Ask a parent.")),
    "link-in-text": page(layer(ACCEPT + button("Decline"), f"{ASKING} You may {button('reject all', '')} of them.")),
    "bare-necessary": page(layer(ACCEPT + button("Necessary cookies"))),
    "late": page(layer(ACCEPT + REJECT, attributes="id=b hidden"), "setTimeout(() => b.hidden = false, 9500)"),
    "plain": page(layer(ACCEPT + REJECT)),
    "finnish": page(
        layer(button("Hyväksy kaikki", "choose('all')") + button("Hyväksy vaaditut"), "Käytämme evästeitä.")
    ),
    "old-library": page(layer(ACCEPT + REJECT), "Array.prototype.toJSON = () => '[]'"),
    "bare-no": page(layer(button("Yes", "choose('all')") + button("No"), "May we use cookies?")),
    "no-cookie-word": page(layer(ACCEPT + REJECT + '<a href="/p">Privacy policy</a>', "We process what you tell us.")),
    "unknown-language": page(
        layer(button("同意", "choose('all')", "id=allow") + button("拒否", attributes="id=deny"), "クッキーを使います")
    ),
    "in-the-flow": page(f'<div class="over cookie-bar" style="position:static">{ASKING}{ACCEPT}{REJECT}</div>'),
    "unstyled": page(
        layer(button("Accept", "choose('all')") + button("Decline") + button("Customise", ""), attributes="id=cookies"),
        "cookies.style.position = 'static'",
    ),
    "closed-shadow-root": page(script=SHADOW % ASKING),
    "frame": page(
        '<iframe class="over" src="https://frames.test/"></iframe>', "onmessage = (event) => choose(event.data)"
    ),
    "sliding-in": page(
        "<style>@keyframes up{from{translate:0 50em}80%{translate:0 50em}}.over{animation:up 1.5s}</style>"
        + layer(ACCEPT + REJECT)
    ),
    "after-mouse-move": page(layer(ACCEPT + REJECT, attributes="id=b hidden"), "onmousemove = () => b.hidden = false"),
    "lost-click": page(layer(ACCEPT + button("Reject all", "window.again ? choose('none') : window.again = true"))),
    "under-a-pop-up": page(layer(ACCEPT + REJECT) + '<div style="position:fixed;inset:0;z-index:99">Sale!</div>'),
    "are-you-sure": page(layer(ACCEPT + button("Reject all", "confirm('Sure?') && choose('none')"))),
    "confirmation": page(
        layer(ACCEPT + button("Reject all", "choose('none'); done.className='over'; done.hidden=false"))
        + f"<div id=done hidden>Your cookie choice is saved. {button('OK', 'tell(`ok`)')}</div>"
    ),
    "comes-back": page(layer(ACCEPT + button("Reject all", "tell('none'); setTimeout(() => location.reload(), 50)"))),
    "settings": page(two_layers(NECESSARY + box("Statistics") + box("Ads") + box("Video", "") + ACCEPT + SAVE)),
    "switches": page(two_layers(SWITCH + SAVE)),
    "slow-switches": page(two_layers(box("Ads") + box("Video") + SAVE), ONE_CHANGE_A_FRAME),
    "radios": page(two_layers(RADIOS)),
    "folded": page(two_layers(f"<details><summary>Vendors</summary>{box('Acme')}</details>{SAVE}")),
    "legitimate-interest": page(two_layers(box("Ads", "") + INTEREST_TAB)),
    "interest-beside": page(two_layers(box("Ads") + box("Legitimate interest (9 vendors)") + SAVE)),
    "interest-section": page(two_layers(f"{box('Ads')}<div><h3>Legitimate interest</h3>{box('Maps')}</div>{SAVE}")),
    "interest-hidden": page(
        two_layers(
            box("Ads") + button("Legitimate interest", "li.hidden = false") + f"<p id=li hidden>{box('Maps')}</p>{SAVE}"
        )
    ),
    "settings-first": page(layer(NECESSARY + box("Maps") + REJECT + SAVE, "What we collect about you")),
    "button-pairs": page(
        two_layers(
            PAIR % "Ads"
            + PAIR % "Video"
            + button("Save", "choose($('p:has(button):not(#first p):not([data-is=off])') ? 'some' : 'none')")
        )
    ),
    "reject-then-save": page(two_layers(box("Ads") + button("Reject all", "$(':checked').click()") + SAVE)),
    "unknown-opener": page(two_layers(box("Ads") + SAVE, button("Fiddle", "next()"))),
    "slow-settings": page(
        two_layers(box("Ads") + SAVE, button("Settings", "first.hidden=true; setTimeout(next, 2000)"))
    ),
    "only-ok": page(layer(NECESSARY + box("Ads") + button("OK", "save()"))),
    "strict-policy": page(layer(ACCEPT + REJECT)).replace("<title>", f"{POLICY}<title>"),
    "necessary-heading": page(
        layer(button("Necessary", "", "id=necessary aria-expanded=false") + ACCEPT + button("Decline"))
    ),
    "unlabelled-boxes": page(
        two_layers(f"<p><input type=checkbox checked disabled>Necessary<br><input type=checkbox checked>Maps</p>{SAVE}")
    ),
    "link-and-settings": page(two_layers(box("Ads") + SAVE, OPT_OUT + button("Settings", "next()"))),
    "link-that-refuses": page(layer(ACCEPT + '<a href="/refused">Reject all</a>')),
    "settings-page": page(layer(ACCEPT + '<a href="/cookies">Cookie settings</a>')),
}
UNREFUSED = {
    "accept-only": page(layer(button("Got it", "choose('all')"))),
    "close-only": page(layer(button("×", "choose('all')"))),
    "pay": page(layer(ACCEPT + button("Reject and subscribe", "tell('paid')"))),
    "stuck-toggle": page(two_layers(box("Ads", "checked onclick='return false'") + SAVE)),
    "confirm-means-all": page(layer(button("Confirm", "choose('all')") + f"<div hidden>{box('Ads', '')}</div>")),
    "industry-opt-out": page(layer(ACCEPT + '<a href="https://elsewhere.test/">Opt out</a>')),
    "do-not-sell": page(layer(ACCEPT + OPT_OUT)),
    "to-price-list": page(layer(ACCEPT + button("Refuse", "location = '/prices'"))),
    "dead-button": page(layer(ACCEPT + "<button>Reject all</button>")),
}
NO_BANNER = {
    "age-gate": page(AGE_GATE),
    "age-in-button": page(dialog("Wir verwenden Cookies.", button("Ich bin über 18") + button("Nein"))),
    "log-in": page(dialog("Welcome back. We use cookies and personal data.", button("Log in") + button("×"))),
    "password": page(dialog(
        "Welcome back", f"<input type=password><div>{ASKING} You consent to tracking.{button('OK')}</div>"
    )),
    "offer": page(dialog("Join our newsletter! You consent to cookies.", button("Yes") + button("No thanks"))),
    "bakery": page(f"<section><h2>Our cookies</h2><p>We bake cookies daily. Come and taste!</p>{button('Accept')}"
                   f"{button('Decline')}</section>"),
    "newsletter": page(layer('<input type="email">' + button("Subscribe") + button("No thanks"), "You consent.")),
    "notifications": page(layer(button("Allow") + button("Block"), "May we send you news?")),
    "news-topics": page(layer(box("Sport") + box("Weather") + SAVE, "Which news shall we send?")),
    "off-screen": page(layer(ACCEPT + REJECT, attributes='style="bottom:-50em"')),
    "transparent": page(layer(ACCEPT + REJECT, attributes='style="opacity:0"')),
    "embedded": page('<iframe src="https://frames.test/"></iframe>'),
}  # fmt: skip
BY_RULES = {
    "onetrust-switch": page(
        layer(box("Do not sell my data", "checked class=category-switch-handler") + SAVE, "", "id=onetrust-pc-sdk")
    ),
    "sourcepoint": page(
        layer(ACCEPT + button("Reject all", attributes="class=sp_choice_type_9"), "", "id=sp_message_container_1")
    ),
    "onetrust": page(
        layer(button("Zzz", "choose('all')", "id=onetrust-accept-btn-handler")
              + button("Qqq", attributes="id=onetrust-reject-all-handler"), "Xxx", "id=onetrust-banner-sdk")
    ),
    "relabelled": page(
        layer(button("Accept all", "choose('all')", "id=onetrust-reject-all-handler"), "", "id=onetrust-banner-sdk")
    ),
    "relabelled-settings": page(
        layer(button("Accept", "choose('all')", "id=onetrust-pc-btn-handler"), "", "id=onetrust-banner-sdk")
    ),
}  # fmt: skip
LINGERING = button("Accept all", "tell('all'); this.remove(); setTimeout(hide, 800)")
ACCEPTED = {
    "accepting": REFUSED["settings"],
    "closing": UNREFUSED["close-only"],
    "lingering": page(layer(box("Ads", "") + LINGERING + button("Save", "hide()"))),
}
WALLS = {
    "wall": page(layer(ACCEPT + REJECT), article=""),
    "pay-wall": page(layer(ACCEPT + button("Subscribe", "tell('paid')")), article=""),
    "no-wall": REFUSED["plain"],
}


class Outcome(NamedTuple):
    banner: Banner | bool | None
    chosen: list[str]


async def answer_all(web):
    slots = asyncio.Semaphore(6)

    async def answer(name, html):
        web.page(f"//{name}.test/", html)
        async with slots, browsers.tab(profile) as tab:
            await tab.load(f"https://{name}.test/")
            platforms = known_platforms().values() if name in BY_RULES else ()
            if name in WALLS:
                banner = await pass_wall(tab.page, platforms)
                await tab.settle()
            elif banner := await find_banner(tab, platforms):
                await answer_banner(tab, banner, "accept" if name in ACCEPTED else "reject")
                banner = banner.banner
        return name, Outcome(banner, choices(web, f"{name}.test"))

    async with browsers_on(web) as (browsers, profile):
        sites = UNREFUSED | REFUSED | NO_BANNER | BY_RULES | ACCEPTED | WALLS
        return dict(await asyncio.gather(*(answer(*site) for site in sites.items())))


@pytest.fixture(scope="module")
def outcomes():
    with LocalWeb(Reply()) as web:
        web.page("//frames.test/", FRAME)
        web.page("//settings-page.test/cookies", page(layer(box("Ads") + SAVE, attributes='style="position:static"')))
        web.page("//do-not-sell.test/form", UNREFUSED["do-not-sell"])
        web.page("//to-price-list.test/prices", page())
        web.page("//link-that-refuses.test/refused", page(script="choose('none')"))
        return asyncio.run(answer_all(web))


@pytest.mark.parametrize("name", [*REFUSED, "onetrust-switch", "sourcepoint"])
def test_the_site_sees_one_refusal_and_nothing_else(outcomes, name):
    banner, chosen = outcomes[name]
    assert (banner.answered, banner.problem, chosen) == (True, None, ["none"])


@pytest.mark.parametrize("name", [*UNREFUSED, "relabelled", "relabelled-settings"])
def test_where_no_refusal_works_nothing_is_accepted_and_none_is_claimed(outcomes, name):
    banner, chosen = outcomes[name]
    assert (banner.answered, chosen) == (False, [])
    assert banner.problem


@pytest.mark.parametrize("name", NO_BANNER)
def test_look_alikes_are_no_banner(outcomes, name):
    assert outcomes[name] == (None, [])


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("plain", BannerType.ACCEPT_REJECT),
        ("settings", BannerType.ACCEPT_SETTINGS),
        ("unknown-opener", BannerType.ACCEPT_SETTINGS),
        ("accept-only", BannerType.ACCEPT_ONLY),
        ("pay", BannerType.PAY_OR_CONSENT),
    ],
)
def test_the_type_is_recorded(outcomes, name, kind):
    assert outcomes[name].banner.type is kind


def test_pre_ticked_purposes_and_each_click_are_recorded(outcomes):
    banner = outcomes["settings"].banner
    assert banner.pre_ticked == ["Statistics", "Ads"]
    assert [click.text for click in banner.clicks] == ["Settings", "Statistics", "Ads", "Save choices"]
    assert banner.before != banner.after
    assert outcomes["plain"].banner.pre_ticked is None
    assert outcomes["states-on-switch"].banner.pre_ticked == ["Ads"]


@pytest.mark.parametrize("name", ["legitimate-interest", "interest-beside", "interest-section", "interest-hidden"])
def test_legitimate_interest_is_no_pre_ticked_consent(outcomes, name):
    banner = outcomes[name].banner
    assert (banner.pre_ticked, len(banner.legitimate_interests)) == (
        [] if name == "legitimate-interest" else ["Ads"],
        1,
    )


def test_a_lost_click_is_not_counted(outcomes):
    assert len(outcomes["lost-click"].banner.clicks) == 1


async def test_a_banner_that_leaves_before_the_click_was_not_refused(web):
    web.page("//site.test/", REFUSED["plain"])
    async with browsers_on(web) as (browsers, profile), browsers.tab(profile) as tab:
        await tab.load("https://site.test/")
        operator = await BannerOperator.find(tab.page, ())
        await tab.page.evaluate("hide()")
        assert not await operator.refuse()
    assert (operator.banner.problem, operator.banner.clicks) == ("it went away unanswered", [])


def test_a_platforms_rules_need_no_words(outcomes):
    banner, chosen = outcomes["onetrust"]
    assert (banner.platform, banner.answered, chosen) == ("OneTrust", True, ["none"])


@pytest.mark.parametrize("name", ACCEPTED)
def test_consent_is_given_when_a_study_wants_it(outcomes, name):
    assert (outcomes[name].banner.answered, outcomes[name].chosen) == (True, ["all"])


def test_a_wall_is_refused_if_it_can_be_and_a_mere_banner_is_left(outcomes):
    assert [outcomes[name] for name in WALLS] == [(True, ["none"]), (True, ["all"]), (False, [])]
