CREATE TABLE `codebooks` (
	`profile` text NOT NULL,
	`space` text NOT NULL,
	`id` integer NOT NULL,
	`dims` integer NOT NULL,
	`m` integer NOT NULL,
	`k` integer NOT NULL,
	`state` text NOT NULL,
	`provenance` text NOT NULL,
	`training_error` real,
	`created_at` integer NOT NULL,
	`activated_at` integer,
	`centroids` blob NOT NULL,
	PRIMARY KEY(`profile`, `space`, `id`)
);
--> statement-breakpoint
CREATE TABLE `reports` (
	`position` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`id` text NOT NULL,
	`kind` text NOT NULL,
	`profile` text NOT NULL,
	`index` text NOT NULL,
	`index_uuid` text NOT NULL,
	`report` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `reports_id_unique` ON `reports` (`id`);--> statement-breakpoint
CREATE INDEX `reports_by_profile` ON `reports` (`kind`,`profile`,`index_uuid`);--> statement-breakpoint
ALTER TABLE `jobs` ADD `automatic` integer DEFAULT false NOT NULL;