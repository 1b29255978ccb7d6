# Rack middleware that tells the benchmark what each request did. A worker serves one request at a time.

require "fileutils"
require "set"

class Probe
  WRITE = /\A\s*(?:INSERT\b[\w\s]*?\bINTO|UPDATE|DELETE\s+FROM)\s+"?(\w+)/i
  # What views store by themselves, in tables that also hold lasting data.
  BOOKKEEPING = /\AUPDATE ("tokens" SET "updated_on"|"attachments" SET "downloads")/
  TABLES = Set.new

  # Rails runs no SQL for a record that is saved unchanged, yet the request was a write.
  module Saves
    def create_or_update(...)
      super.tap { |saved| TABLES << self.class.table_name if saved }
    end
  end

  def initialize(app)
    @app = app
    ActiveRecord::Base.prepend(Saves)
    ActiveSupport::Notifications.subscribe("sql.active_record") do |*, event|
      table = event[:sql].b[WRITE, 1]
      TABLES << table if table && !BOOKKEEPING.match?(event[:sql].b)
    end
    FileUtils.mkdir_p("lines")
    FileUtils.touch("reset")
    File.write("routes.txt", routes.join("\n"))
    write_lines
  end

  def call(env)
    forget_settings
    TABLES.clear
    status, headers, body = @app.call(env)
    if (controller = env["action_controller.instance"])
      headers["X-Bench-Handler"] = "#{controller.controller_path}##{controller.action_name}"
      headers["X-Bench-Method"] = controller.request.request_method
      headers["X-Bench-Writes"] = writes(controller).join(",")
      headers["X-Bench-Refused"] = "1" if !controller.request.get? && controller.flash[:error]
      write_lines
    end
    [status, headers, body]
  end

  private

  # `resources` also declares actions that a controller does not have.
  def routes
    Rails.application.routes.routes.filter_map do |route|
      name, action = route.defaults.values_at(:controller, :action)
      controller = "#{name}_controller".camelize.safe_constantize if name
      "#{name}##{action}" if controller&.action_methods&.include?(action)
    end.uniq
  end

  # Many views save the user's preferences, to remember where they were. The rows show if more than that changed.
  def writes(controller)
    account_form = controller.controller_path == "my" && !controller.request.get?
    account_form ? TABLES.to_a : TABLES.to_a - ["user_preferences"]
  end

  # Redmine drops its cached settings only when it sees newer ones, and a reset brings back older ones.
  def forget_settings
    reset = File.mtime("reset")
    Setting.clear_cache unless reset == @reset
    @reset = reset
  end

  def write_lines
    return unless Coverage.running?

    own = Coverage.result(stop: false, clear: true).select { |path, _| path.start_with?(Rails.root.to_s) }
    lines = own.flat_map { |path, found| found[:oneshot_lines].map { |number| "#{path}:#{number}\n" } }
    File.write("lines/ruby-#{Process.pid}", lines.join, mode: "a") if lines.any?
  end
end
