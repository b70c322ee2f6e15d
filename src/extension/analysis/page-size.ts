export const PAGE_ROWS = 50;
export const PAGE_BYTES = 500_000;
