CREATE TABLE `image_vectors` (
	`position` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`key` blob NOT NULL,
	`vector` blob NOT NULL,
	`digest` text,
	`etag` text,
	`modified` text
);
--> statement-breakpoint
CREATE UNIQUE INDEX `image_vectors_key_unique` ON `image_vectors` (`key`);--> statement-breakpoint
CREATE TABLE `index_facts` (
	`uuid` text PRIMARY KEY NOT NULL,
	`versioning` text,
	`adopted` integer DEFAULT false NOT NULL,
	`swept` text DEFAULT '[]' NOT NULL
);
--> statement-breakpoint
CREATE TABLE `jobs` (
	`position` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`id` text NOT NULL,
	`type` text NOT NULL,
	`profile` text NOT NULL,
	`options` text NOT NULL,
	`state` text NOT NULL,
	`done` integer DEFAULT 0 NOT NULL,
	`total` integer DEFAULT 0 NOT NULL,
	`seconds_left` integer,
	`checkpoint` text,
	`result` text,
	`error` text,
	`created_at` integer NOT NULL,
	`finished_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `jobs_id_unique` ON `jobs` (`id`);--> statement-breakpoint
CREATE INDEX `jobs_by_state` ON `jobs` (`state`);--> statement-breakpoint
CREATE TABLE `plans` (
	`position` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`index_uuid` text NOT NULL,
	`profile` text NOT NULL,
	`plan` text
);
--> statement-breakpoint
CREATE UNIQUE INDEX `plans_index_uuid_unique` ON `plans` (`index_uuid`);--> statement-breakpoint
CREATE TABLE `profiles` (
	`name` text PRIMARY KEY NOT NULL,
	`definition` text NOT NULL
);
