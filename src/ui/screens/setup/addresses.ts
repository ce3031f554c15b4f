export const SETUP = "#/setup";
export const FIND_DEVICES = "#/setup/devices";
/** A room's id after it changes that room. */
export const NEW_ROOM = "#/setup/room/";
export const BOILER = "#/setup/boiler";
export const TARIFF = "#/setup/tariff";
