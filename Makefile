# Each target sets up all that it needs, on a machine that has Python, make and apt.

PYTHON ?= python3
STUDY ?= policies
PORT ?= 8000
BIN := .venv/bin
UV := $(or $(shell command -v uv),.tools/bin/uv)

.PHONY: crawl demo test check install install-dev browser test-tools

crawl: install browser
ifdef DOMAINS
	$(BIN)/privobs crawl "$$STUDY" --domains "$$DOMAINS"
else
	$(BIN)/privobs demo crawl "$$STUDY"
endif
	@command -v privobs >/dev/null || echo 'To use the privobs command, first run: . $(BIN)/activate'

demo: install browser
	$(BIN)/privobs demo serve --port $(PORT)

# The tests start hundreds of processes, and each would compile the source where Python may write no bytecode.
test: install-dev test-tools
	$(BIN)/python -m compileall -q privobs spiders middlewares pipelines
	$(BIN)/pytest --quiet --numprocesses 4 --dist loadfile --no-loadscope-reorder

check: install-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

install: | $(UV)
	$(UV) sync --locked --quiet --no-dev --inexact

install-dev: | $(UV)
	$(UV) sync --locked --quiet

.tools/bin/uv:
	$(PYTHON) -c 'import ensurepip' 2>/dev/null || scripts/apt-install python3-venv
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv

# The policies study also works without a browser, so a failure here stops nothing.
browser: install
	@$(BIN)/python -c 'from privobs.browser.launch import *; exit(not find_browser(Config.load()))' \
		|| scripts/apt-install chromium-headless-shell || true

test-tools:
	@command -v chromium-headless-shell >/dev/null || scripts/apt-install chromium-headless-shell
	@command -v chromium >/dev/null || scripts/apt-install chromium
	@command -v firefox-esr >/dev/null || scripts/apt-install firefox-esr
	@command -v docker-compose >/dev/null || scripts/apt-install docker-compose
	@command -v npm >/dev/null || scripts/apt-install npm
	@command -v nginx >/dev/null || test -x /usr/sbin/nginx || scripts/apt-install nginx-light
	@command -v openssl >/dev/null || scripts/apt-install openssl
	@command -v soffice >/dev/null || scripts/apt-install libreoffice-calc-nogui
	@ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || command -v initdb >/dev/null || scripts/apt-install postgresql
	npm ci --prefix tests --silent --no-audit --no-fund

export STUDY DOMAINS
