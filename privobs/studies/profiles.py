"""The argument that makes a browser study stateful."""

from privobs.studies.declaration import Argument

PROFILE = Argument(
    "profile",
    "",
    "Return to each site with the cookies and storage that the last run of this name left; empty for none",
)
