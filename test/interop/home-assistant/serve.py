"""Runs Home Assistant with only what its configuration.yaml names, and prints access tokens as JSON."""

import asyncio
import json
import sys
from datetime import timedelta

from homeassistant import bootstrap, runner
from homeassistant.auth.const import GROUP_ID_ADMIN, GROUP_ID_USER
from homeassistant.auth.models import TOKEN_TYPE_LONG_LIVED_ACCESS_TOKEN
from homeassistant.components.network import util as network

# The defaults bring analytics, update checks and network discovery. A test talks to loopback only.
bootstrap.DEFAULT_INTEGRATIONS.clear()
bootstrap.DEFAULT_INTEGRATIONS_RECOVERY_MODE.clear()
bootstrap.CRITICAL_INTEGRATIONS.clear()
network.async_get_source_ip = lambda target: "127.0.0.1"


async def token_for(hass, name):
    from homeassistant.components.person import async_create_person

    is_person = name == "person"
    user = await hass.auth.async_create_user(name, group_ids=[GROUP_ID_ADMIN if is_person else GROUP_ID_USER])
    if is_person:
        await async_create_person(hass, "Resident", user_id=user.id, device_trackers=["device_tracker.phone"])
    grant = await hass.auth.async_create_refresh_token(
        user,
        client_name=name,
        token_type=TOKEN_TYPE_LONG_LIVED_ACCESS_TOKEN,
        access_token_expiration=timedelta(days=1),
    )
    return hass.auth.async_create_access_token(grant)


async def serve(directory, broker_port):
    hass = await bootstrap.async_setup_hass(runner.RuntimeConfig(config_dir=directory, skip_pip=True))
    if hass is None or hass.config.recovery_mode:
        sys.exit("Home Assistant did not accept its configuration.")
    await hass.async_start()
    await join_broker(hass, int(broker_port))
    print(json.dumps({name: await token_for(hass, name) for name in ("person", "hearthgate")}), flush=True)
    await asyncio.Event().wait()


async def join_broker(hass, port):
    """MQTT has no YAML form, so this is the entry that its dialog would store."""
    from homeassistant.config_entries import ConfigEntry

    entry = ConfigEntry(
        domain="mqtt",
        title="Broker",
        data={"broker": "127.0.0.1", "port": port, "protocol": "3.1.1"},
        options={},
        source="user",
        version=2,
        minor_version=1,
        unique_id=None,
        discovery_keys={},
        subentries_data=None,
    )
    await hass.config_entries.async_add(entry)


asyncio.run(serve(*sys.argv[1:]))
