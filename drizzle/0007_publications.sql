CREATE TABLE `publications` (
	`holder` text PRIMARY KEY NOT NULL,
	`number` integer NOT NULL
);
