/** esbuild gathers the style sheet that a page imports. */
declare module "*.css";
