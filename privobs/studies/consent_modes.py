"""What the studies that can be run with no choice, a refusal or consent have in common."""

from privobs.studies.declaration import Argument, Field

CONSENT = Argument("consent", "none", "How to answer the banner before measuring", ("none", "accept", "reject"))
CHOICE = Field("choice", "text", "What was done about the banner: none, accept, reject, no banner, or failed")
