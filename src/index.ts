export type { Diagnostic } from './base/diagnostics/diagnostic.js';
export type { Snapshot } from './cluster/fleet/fleet.js';
export { type FateReason, planRevisions, type RevisionFate } from './cluster/revisions/fates.js';
export type { Phase } from './cluster/status/phase.js';
export { type AppStatus, appStatuses } from './cluster/status/report.js';
export type { StatusReason } from './kinds/live/cause.js';
export type { RenderOptions } from './render/decide.js';
export { type RenderResult, render } from './render/library.js';
export type { TextFile } from './yaml/document.js';
