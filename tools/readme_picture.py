"""Makes docs/demo.png from the four pictures that `./run demo` leaves in demo-output/."""

from pathlib import Path

from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
HEIGHT = 200
GAP = 12


def panel(name):
    picture = Image.open(ROOT / "demo-output" / f"{name}.png").convert("RGB")
    width = round(picture.width * HEIGHT / picture.height)
    return picture.resize((width, HEIGHT), Image.Resampling.LANCZOS)


def main():
    panels = [panel(name) for name in ("zoom", "griddata", "resize", "nufft")]
    strip = Image.new("RGB", (sum(p.width + GAP for p in panels) - GAP, HEIGHT), "white")
    left = 0
    for picture in panels:
        strip.paste(picture, (left, 0))
        left += picture.width + GAP
    strip.quantize(256).save(ROOT / "docs" / "demo.png", optimize=True)


if __name__ == "__main__":
    main()
