<?php
// Does the web server's part for a site at the root or in a folder.
$path = parse_url($_SERVER['REQUEST_URI'], PHP_URL_PATH);
$folder = parse_url(getenv('SITE_URL'), PHP_URL_PATH) ?? '';
if (is_file($_SERVER['DOCUMENT_ROOT'] . $path)) {
    return false;
}
if (!str_starts_with($path, "$folder/")) {
    if (str_starts_with($path, '/.well-known/')) {
        header("Location: $folder$path");
    } else {
        http_response_code(404);
    }
    exit;
}
$_SERVER['SCRIPT_NAME'] = $_SERVER['PHP_SELF'] = "$folder/index.php";
unset($_SERVER['PATH_INFO']);

define('WP_USE_THEMES', true);
require __DIR__ . '/config.php';
wp();
require ABSPATH . WPINC . '/template-loader.php';
