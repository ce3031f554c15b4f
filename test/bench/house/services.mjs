// The simulated house's prices and weather, served over loopback as a price list and as Open-Meteo's answers.
import { once } from "node:events";
import { createServer } from "node:http";

const HOUR_S = 3600;

export async function serveForecasts() {
  const [prices, hours] = [new Map(), new Map()];
  const list = (side) =>
    [...prices.values()].slice(-72).map((slot) => ({ start: slot.start, price: slot[side] }));
  const weather = () => {
    const time = [...hours.keys()].slice(-96);
    // Open-Meteo gives the temperature at each time, and the mean sun of the hour before it.
    const [before, after] = [(at) => hours.get(at - HOUR_S) ?? hours.get(at), (at) => hours.get(at)];
    const temperature_2m = time.map((at) => (before(at).outdoor_c + after(at).outdoor_c) / 2);
    const sun = time.map((at) => before(at).sun_w_m2);
    return { hourly: { time, temperature_2m, shortwave_radiation: sun, global_tilted_irradiance: sun } };
  };
  const server = createServer(({ url }, response) => {
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify(url.startsWith("/v1/forecast") ? weather() : list(url.slice(1))));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    take(line) {
      for (const slot of line.prices ?? []) prices.set(slot.start, slot);
      for (const hour of line.forecast ?? []) hours.set(Date.parse(hour.start) / 1000, hour);
    },
    close: () => server.close().closeAllConnections(),
  };
}
