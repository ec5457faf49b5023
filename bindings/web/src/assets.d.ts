// What the bundler makes of files that are not code.

declare module "*.auth" {
  const text: string;
  export default text;
}

declare module "*.csv" {
  const text: string;
  export default text;
}

declare module "*.css";
