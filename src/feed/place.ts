export interface Place {
  latitude: number;
  longitude: number;
}

/** To about 10 km: enough for the weather, and it does not point at the house. */
export function roughly({ latitude, longitude }: Place): Record<keyof Place, string> {
  return { latitude: latitude.toFixed(1), longitude: longitude.toFixed(1) };
}
