<?php
// Serves NodeInfo through REST, as the fediverse plugins do. It sets no header: those are core's.
add_action('rest_api_init', function () {
    $serve = fn($route, $callback) => register_rest_route('activitypub/1.0', $route, [
        'callback' => $callback,
        'permission_callback' => '__return_true',
    ]);
    $serve('/nodeinfo', fn() => ['links' => [[
        'rel' => 'http://nodeinfo.diaspora.software/ns/schema/2.0',
        'href' => rest_url('activitypub/1.0/nodeinfo/2.0'),
    ]]]);
    $serve('/nodeinfo/2.0', fn() => [
        'version' => '2.0',
        'software' => ['name' => 'wordpress', 'version' => get_bloginfo('version')],
        'protocols' => ['activitypub'],
        'openRegistrations' => (bool) get_option('users_can_register'),
        'usage' => ['users' => ['total' => count_users()['total_users']], 'localPosts' => (int) wp_count_posts()->publish],
        'metadata' => ['nodeName' => get_bloginfo('name'), 'email' => get_option('admin_email')],
    ]);
});

// This runs before core looks for a REST route.
add_action('parse_request', function ($request) {
    if (str_ends_with($_SERVER['REQUEST_URI'], '/.well-known/nodeinfo')) {
        $request->query_vars = ['rest_route' => '/activitypub/1.0/nodeinfo'];
    }
}, 0);
