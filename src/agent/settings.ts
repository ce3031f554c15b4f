export const agentSections = {};
