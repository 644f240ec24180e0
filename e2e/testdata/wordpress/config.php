<?php
// Stands in for wp-config.php, since Debian's reads from /etc and needs root to set up.
define('ABSPATH', getenv('CORE') . '/');
define('WP_CONTENT_DIR', __DIR__);
define('WP_HOME', getenv('SITE_URL'));
define('WP_SITEURL', WP_HOME);
define('DB_HOST', 'localhost:' . getenv('DB_SOCKET'));
define('DB_NAME', getenv('DB_NAME'));
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('DISABLE_WP_CRON', true);
define('WP_DISABLE_FATAL_ERROR_HANDLER', true); // so that a failure is not buried in a web page
$table_prefix = 'wp_';

// The front has ended TLS.
$_SERVER['HTTPS'] = 'on';

require ABSPATH . 'wp-settings.php';
