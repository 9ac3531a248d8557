CREATE TABLE `color_corrections` (
	`profile` text NOT NULL,
	`id` text NOT NULL,
	`index` text NOT NULL,
	`color` text,
	`photos` text NOT NULL,
	`created_at` integer NOT NULL,
	PRIMARY KEY(`profile`, `id`, `index`)
);
--> statement-breakpoint
CREATE TABLE `color_models` (
	`position` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`id` text NOT NULL,
	`profile` text NOT NULL,
	`active` integer DEFAULT false NOT NULL,
	`file` text NOT NULL,
	`report` text NOT NULL,
	`created_at` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `color_models_id_unique` ON `color_models` (`id`);--> statement-breakpoint
DELETE FROM `image_vectors`;--> statement-breakpoint
ALTER TABLE `image_vectors` ADD `colors` text NOT NULL;