<?php
// WP_HTTP_BLOCK_EXTERNAL still lets the installer look up the site's own name and send mail.
add_filter('pre_http_request', fn() => new WP_Error('offline', 'The test makes no requests.'));
add_filter('pre_wp_mail', '__return_false');
