# The default image of Belay's docker sandbox. Belay adds its own guest to any
# image, so this one only has to hold the tools that tasks are likely to need.
FROM docker.io/library/node:24-bookworm-slim

RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
      build-essential ca-certificates curl file git jq less procps ripgrep unzip xz-utils zip \
      python3 python3-pip python3-venv python-is-python3 \
      chromium fonts-liberation fonts-noto-cjk fonts-noto-color-emoji \
      xvfb dbus-daemon at-spi2-core \
 && rm -rf /var/lib/apt/lists/*

# Chromium cannot nest its own sandbox in a container. And each of its calls home
# would stop the task, to ask the user about a host.
RUN mkdir -p /etc/chromium/policies/managed \
 && echo 'export CHROMIUM_FLAGS="$CHROMIUM_FLAGS --no-sandbox --disable-background-networking --gcm-checkin-url=about:blank"' \
      >/etc/chromium.d/belay \
 && echo '{"BrowserNetworkTimeQueriesEnabled": false, "BrowserSignin": 0, "ComponentUpdatesEnabled": false, \
      "DefaultSearchProviderEnabled": false, "NetworkPredictionOptions": 2, "SpellcheckEnabled": false}' \
      >/etc/chromium/policies/managed/belay.json

# The system is read-only in a sandbox, so packages go to the task's home.
ENV PIP_BREAK_SYSTEM_PACKAGES=1 \
    NPM_CONFIG_PREFIX=/mnt/user-data/home/.local \
    PATH=/mnt/user-data/home/.local/bin:$PATH
