<?php
// PHP runs this before each script (auto_prepend_file), and it tells the benchmark what the request did.
// The handler is the script's path. For more, BENCH_PROBE names a file that defines bench_handler($script),
// which is called when the request has ended and returns a name or null. It can add to $bench_notes.
$bench_notes = [];

function bench_lines($state) {
    \pcov\stop();
    $file = "$state/lines/php-" . getmypid();
    $seen = "$state/lines-seen-" . getmypid();
    // Each worker remembers what it has written, so that a request adds only its new lines.
    $known = is_file($seen) ? unserialize(file_get_contents($seen)) : [];
    $new = '';
    foreach (\pcov\collect() as $path => $lines) {
        foreach (array_keys($lines, 1, true) as $number) {
            if (!isset($known[$path][$number])) {
                $known[$path][$number] = 1;
                $new .= "$path:$number\n";
            }
        }
    }
    if ($new) {
        file_put_contents($file, $new, FILE_APPEND);
        file_put_contents($seen, serialize($known));
    }
}

if (getenv('BENCH_PROBE')) {
    require getenv('BENCH_PROBE');
}
(function ($id, $script, $state) {
    $end = function () use ($id, $script, $state) {
        if (ini_get('pcov.enabled')) {
            bench_lines($state);
        }
        $notes = ['id' => $id, 'handler' => function_exists('bench_handler') ? bench_handler($script) : $script];
        $line = json_encode($notes + $GLOBALS['bench_notes'], JSON_INVALID_UTF8_SUBSTITUTE) . "\n";
        file_put_contents("$state/notes.jsonl", $line, FILE_APPEND);
    };
    // Registered from a shutdown function, it runs after those of the application.
    register_shutdown_function(fn() => register_shutdown_function($end));
})($_SERVER['HTTP_X_BENCH_ID'] ?? null, $_SERVER['SCRIPT_NAME'], getenv('BENCH_STATE'));
if (ini_get('pcov.enabled')) {
    \pcov\start();
}
