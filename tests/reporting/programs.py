"""Opening what a report writes, in Chromium and in pdflatex."""

import html
import json
import os
import re
import subprocess

from tests.needs import program

_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
# A window cannot be as narrow as a phone, but a frame can.
_MEASURE = """
<script>
function measure(view) {
  const page = view.document, all = query => [...page.querySelectorAll(query)];
  const addresses = all("[href], [src]").map(e => e.getAttribute("href") ?? e.getAttribute("src"));
  const ids = all("[id]").map(e => e.id);
  const box = e => e.getBoundingClientRect(), top = e => box(e).top;
  const within = (a, b) =>
    Math.max(b.left - a.left, a.right - b.right, b.top - a.top, a.bottom - b.bottom) < 3;
  document.querySelector("output").textContent = JSON.stringify({
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    fetched: view.performance.getEntriesByType("resource").map(entry => entry.name),
    outside: addresses.filter(a => !a.startsWith("#") && !a.startsWith("data:")),
    dangling: addresses.filter(a => a.startsWith("#") && !page.getElementById(a.slice(1))),
    repeated: ids.length - new Set(ids).size,
    scripts: all("script").length,
    fractions: all("mfrac").map(f => top(f.children[0]) < top(f.children[1])),
    plots: all(".plot > svg").map(svg => svg.getBoundingClientRect().width),
    cells: all("td, th").map(e => e.textContent),
    labels: all("svg text").map(e => e.textContent),
    collisions: all(".plot > svg").flatMap(svg => {
      const ticks = [...svg.querySelectorAll("text")].filter(e => !/[a-z]/i.test(e.textContent));
      const touch = (a, b) =>
        Math.abs(a.top - b.top) < 3 && a.left < b.left && b.left < a.right + 2;
      return ticks.filter(a => ticks.some(b => touch(box(a), box(b)))).map(e => e.textContent);
    }),
    index: all("#index .scroll").map(e => e.scrollWidth - e.clientWidth),
    menu: (view.scrollTo(0, 5000), all("nav").map(top)),
    clipped: all("svg text").filter(e => !within(box(e), box(e.ownerSVGElement)))
      .map(e => e.textContent),
  });
}
</script><output></output>
"""


def in_chromium(path, scratch, width=360):
    """What the page looks like to a browser of that width."""
    source = html.escape(path.read_text(encoding="utf-8"))
    frame = f'<iframe width="{width}" srcdoc="{source}" onload="measure(this.contentWindow)">'
    harness = scratch / "harness.html"
    harness.write_text(f'<meta charset="utf-8">{_MEASURE}{frame}</iframe>', encoding="utf-8")
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    flags = [*_FLAGS.split(), f"--user-data-dir={scratch / 'profile'}", *["--no-sandbox"] * as_root]
    command = [program("chromium"), *flags, "--dump-dom", harness.as_uri()]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=180, check=True)
    return json.loads(html.unescape(re.search("<output>(.*?)</output>", dom.stdout, re.S)[1]))


def compiled(path):
    """The log of a run of pdflatex that succeeded, with every character in a vector font."""
    command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", path.name]
    done = subprocess.run(command, cwd=path.parent, capture_output=True, timeout=180, check=False)
    log = path.with_suffix(".log").read_text(encoding="latin-1")
    assert done.returncode == 0, log[-2000:]
    assert "Missing character" not in log
    assert "pk>" not in log.replace("\n", "")
    return log


def text_of(pdf):
    command = [program("pdftotext"), "-raw", pdf, "-"]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
