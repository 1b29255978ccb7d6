<?php
define('DB_NAME', getenv('BENCH_DATABASE'));
define('DB_USER', getenv('BENCH_USERNAME'));
define('DB_PASSWORD', getenv('BENCH_PASSWORD'));
define('DB_HOST', '127.0.0.1');
define('DB_CHARSET', 'utf8mb4');
define('WP_HOME', getenv('BENCH_ORIGIN'));
define('WP_SITEURL', WP_HOME);
define('WP_HTTP_BLOCK_EXTERNAL', true);
// Scheduled jobs would change rows that no crawler touched.
define('DISABLE_WP_CRON', true);
define('AUTOMATIC_UPDATER_DISABLED', true);
// The same keys in every copy, so that a logged nonce holds when it is replayed.
foreach (['AUTH', 'SECURE_AUTH', 'LOGGED_IN', 'NONCE'] as $use) {
    define("{$use}_KEY", "$use key for a benchmark on loopback");
    define("{$use}_SALT", "$use salt for a benchmark on loopback");
}
$table_prefix = 'wp_';
defined('ABSPATH') || define('ABSPATH', __DIR__ . '/');
require_once ABSPATH . 'wp-settings.php';
