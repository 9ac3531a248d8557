CREATE TABLE `duplicate_groups` (
	`position` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`profile` text NOT NULL,
	`index` text NOT NULL,
	`products` integer NOT NULL,
	`members` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `duplicate_groups_by_profile` ON `duplicate_groups` (`profile`);--> statement-breakpoint
CREATE TABLE `placeholders` (
	`profile` text NOT NULL,
	`name` text NOT NULL,
	`space` text NOT NULL,
	`vector` text NOT NULL,
	`min_similarity` real NOT NULL,
	PRIMARY KEY(`profile`, `name`)
);
