<?php
// Installs a site with one account and WordPress's sample post, and prints the version.
[, $account, $permalinks] = $argv;
(new mysqli('localhost', 'root', '', '', 0, getenv('DB_SOCKET')))->query('CREATE DATABASE ' . getenv('DB_NAME'));

define('WP_INSTALLING', true);
require __DIR__ . '/config.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';

wp_install('A blog', $account, "$account@mail.test", true); // true lets search engines in
$wp_rewrite->set_permalink_structure($permalinks);
flush_rewrite_rules(false);
echo $wp_version;
