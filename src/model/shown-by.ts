/** The attribute that marks a Home Assistant entity as one that Hearthgate shows there, and so as no device. */
export const SHOWN_BY = "shown_by_hearthgate";
