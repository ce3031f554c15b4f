export const plannerSections = {};
