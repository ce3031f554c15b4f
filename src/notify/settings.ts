export const notifySections = {};
