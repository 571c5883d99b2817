export const log = (message) => console.log(new Date().toISOString(), message);
