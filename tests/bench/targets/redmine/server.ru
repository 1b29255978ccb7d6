# Runs in Puma, in the state folder: Redmine with the probe.

require "coverage"
require "/usr/share/redmine/config/application"
# After the gems, so that only Redmine's own files pay for it.
Coverage.start(oneshot_lines: true) unless ENV.fetch("BENCH_LINES").empty?
require "/usr/share/redmine/config/environment"
require File.expand_path("probe", File.dirname(__FILE__))

Rails.logger.level = :warn
use Probe
run Rails.application
