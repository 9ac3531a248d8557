CREATE TABLE `publications` (
	`digest` text PRIMARY KEY NOT NULL
);
