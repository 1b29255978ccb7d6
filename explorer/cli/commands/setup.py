from importlib.resources import files

import click

from explorer.system.browser_install import ensure_browser


@click.command("setup", epilog='\b\nExample:\n  mitmdump -s "$(gillnet setup --addon-path)"')
@click.option("--browser", default="", metavar="PATH", envvar="GILLNET_BROWSER", help="The browser to check.")
@click.option("--addon-path", is_flag=True, help="Only print the script to give to mitmdump -s.")
def command(browser: str, addon_path: bool) -> None:
    """Install a browser if there is none, and show where things are."""
    script = files("addon") / "capture.py"
    if addon_path:
        click.echo(script)
    else:
        click.echo(f"Browser: {ensure_browser(browser)}\nAddon:   {script}")
