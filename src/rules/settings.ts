export const ruleSections = {};
