<?php
// Says what WordPress's routers chose, and which settings a request tried to save.

function bench_hook($name, $function, $arguments) {
    $GLOBALS['wp_filter'][$name][10][] = ['function' => $function, 'accepted_args' => $arguments];
}

// A nonce is made from the session's token and the date. With both fixed, logged nonces hold in any session.
bench_hook('random_password', fn($text, $length) => $length == 43 ? str_repeat('s', 43) : $text, 2);
bench_hook('nonce_life', fn() => 1e11, 0);

bench_hook('rest_pre_serve_request', function ($served, $response, $request) {
    $GLOBALS['bench_route'] = $response->get_matched_route();
    $GLOBALS['bench_notes']['method'] = $request->get_method();
    return $served;
}, 3);

// WordPress runs no SQL for a value that is saved unchanged.
function bench_saved($result, $name) {
    $GLOBALS['bench_notes']['saved'][] = $name;
    return $result;
}
bench_hook('pre_update_option', 'bench_saved', 2);
bench_hook('update_user_metadata', fn($check, $user, $name) => bench_saved($check, $name), 3);

function bench_handler($script) {
    global $bench_notes, $bench_route, $doaction, $wp_list_table, $wp_query;
    if (!function_exists('did_action')) {
        return null;
    }
    $bench_notes['confirmed'] = did_action('check_admin_referer') > 0;
    if (defined('REST_REQUEST')) {
        return $bench_route ? "/wp-json$bench_route" : null;
    }
    if ($script == '/index.php') {
        $bench_notes['views'] = array_keys(get_object_vars($wp_query ?? new stdClass), true, true);
    }
    if ($script == '/wp-admin/admin-ajax.php') {
        $action = is_string($_REQUEST['action'] ?? null) ? $_REQUEST['action'] : '';
        return has_action("wp_ajax_$action") ? "$script $action" : null;
    }
    $action = $doaction ?: ($wp_list_table ? $wp_list_table->current_action() : '') ?: ($_REQUEST['action'] ?? '');
    $bench_notes['action'] = is_string($action) ? $action : '';
    return $script;
}
