<?php
// Run in the site's folder: a small blog, with something in every list of the administration.
define('WP_INSTALLING', true);
function wp_mail() { return true; }
require 'wp-load.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';

wp_install('Field notes', getenv('BENCH_USERNAME'), 'admin@example.com', true, '', getenv('BENCH_PASSWORD'));
wp_set_current_user(1);
switch_theme('twentytwentyone');
update_option('admin_email_lifespan', PHP_INT_MAX);
$wp_rewrite->set_permalink_structure('/%year%/%monthnum%/%postname%/');
delete_option('rewrite_rules');

foreach (['editor' => 'editor', 'alice' => 'author', 'subscriber' => 'subscriber'] as $name => $role) {
    wp_insert_user([
        'user_login' => $name, 'user_pass' => getenv('BENCH_PASSWORD'),
        'user_email' => "$name@example.com", 'role' => $role,
    ]);
}

$topics = ['Rivers', 'Forests', 'Coasts', 'Hills'];
$categories = array_map('wp_create_category', $topics);
$paragraph = fn($text) => "<!-- wp:paragraph --><p>$text</p><!-- /wp:paragraph -->";
for ($n = 1; $n <= 24; $n++) {
    $post = wp_insert_post([
        'post_title' => "{$topics[$n % 4]} in week $n",
        'post_content' => $paragraph("What was seen in week $n."),
        'post_status' => $n > 22 ? 'draft' : 'publish',
        'post_author' => 1 + $n % 3,
        'post_date' => sprintf('2024-%02d-%02d 12:00:00', 1 + $n % 6, $n),
        'post_category' => [$categories[$n % 4]],
        'tags_input' => [['spring', 'summer', 'autumn'][$n % 3]],
    ]);
    if ($n <= 12) {
        wp_insert_comment([
            'comment_post_ID' => $post, 'comment_author' => "Reader $n",
            'comment_author_email' => "reader$n@example.com", 'comment_content' => "A remark on week $n.",
            'comment_approved' => ['1', '1', '1', '0', 'spam', 'trash'][$n % 6],
        ]);
    }
    if ($n % 6 == 5) {
        wp_save_post_revision($post);
        wp_update_post(['ID' => $post, 'post_content' => $paragraph("Week $n, corrected.")]);
    }
}
wp_trash_post($post);

$menu = wp_create_nav_menu('Main');
foreach (['About', 'Contact', 'Maps'] as $title) {
    $page = wp_insert_post([
        'post_type' => 'page', 'post_title' => $title, 'post_content' => $paragraph($title), 'post_status' => 'publish',
    ]);
    wp_update_nav_menu_item($menu, 0, [
        'menu-item-type' => 'post_type', 'menu-item-object' => 'page',
        'menu-item-object-id' => $page, 'menu-item-status' => 'publish',
    ]);
}
set_theme_mod('nav_menu_locations', ['primary' => $menu]);

foreach ($topics as $topic) {
    $file = wp_upload_dir()['path'] . '/' . strtolower($topic) . '.png';
    imagepng(imagecreatetruecolor(320, 240), $file);
    $image = wp_insert_attachment(['post_title' => $topic, 'post_mime_type' => 'image/png'], $file);
    wp_update_attachment_metadata($image, wp_generate_attachment_metadata($image, $file));
}
