"""The two networks. Both use only operations that ONNX Runtime runs fast on a CPU."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from collatio.reader.layout import CHANNELS
from collatio.reader.strip import HEIGHT

Pair = int | tuple[int, int]


def _conv(inputs: int, outputs: int, stride: Pair = 1, kernel: int = 3, dilation: int = 1) -> nn.Sequential:
    padding = dilation * (kernel - 1) // 2
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _Residual(nn.Sequential):
    def forward(self, x: Tensor) -> Tensor:
        return x + super().forward(x)  # type: ignore[no-untyped-call]


def _context(width: int) -> _Residual:
    """Mixes each frame with its neighbours along the line."""
    return _Residual(
        nn.Conv2d(width, width, (1, 7), padding=(0, 3), groups=width, bias=False),
        nn.BatchNorm2d(width),
        nn.Conv2d(width, 640, 1),
        nn.ReLU(inplace=True),
        nn.Conv2d(640, width, 1),
    )


class LineNetwork(nn.Module):
    """Strips (batch, 1, HEIGHT, width) to scores (batch, width / 4, classes)."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.shapes = nn.Sequential(
            _conv(4, 32),
            _conv(32, 64, 2),
            _Residual(_conv(64, 64)),
            _conv(64, 112, (2, 1)),
            _Residual(_conv(112, 112)),
            nn.Conv2d(112, 256, (HEIGHT // 8, 1), bias=False),
            nn.BatchNorm2d(256),
            *(_context(256) for _ in range(3)),
            nn.BatchNorm2d(256),
        )
        self.recurrent = nn.LSTM(256, 128, bidirectional=True)
        self.refine = nn.Sequential(_context(256), nn.BatchNorm2d(256))
        self.head = nn.Linear(256, classes)
        # A logistic regression on `texture`, which `LineTask.fit_hand` sets.
        self.hand = nn.Buffer(torch.zeros(112 * HEIGHT // 8 + 1))

    def forward(self, strips: Tensor) -> Tensor:
        return self.letters(self.strokes(strips))

    def strokes(self, strips: Tensor) -> Tensor:
        """The early features, which still tell a pen from type."""
        # Folding pixels into channels is several times faster than convolving a single channel.
        x = functional.pixel_unshuffle(strips, 2).contiguous(memory_format=torch.channels_last)
        return self.shapes[:5](x)

    def letters(self, strokes: Tensor) -> Tensor:
        frames = self.shapes[5:](strokes).squeeze(2).permute(2, 0, 1)
        frames = frames + self.recurrent(frames)[0]
        x = self.refine(frames.permute(1, 2, 0).unsqueeze(2).contiguous(memory_format=torch.channels_last))
        return self.head(x.squeeze(2).transpose(1, 2))


def texture(strokes: Tensor) -> Tensor:
    """A line's mean strokes, and a constant for the intercept."""
    return functional.pad(strokes.mean(3).flatten(1), (0, 1), value=1)


class LayoutNetwork(nn.Module):
    """Pages (batch, 1, height, width), both multiples of 32, to the maps of `reader.layout` at a quarter."""

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            [
                nn.Sequential(_conv(16, 32), _Residual(_conv(32, 32))),
                nn.Sequential(_conv(32, 64, 2), _Residual(_conv(64, 64))),
                nn.Sequential(_conv(64, 96, 2), _Residual(_conv(96, 96))),
                nn.Sequential(_conv(96, 96, 2), *(_Residual(_conv(96, 96, dilation=d)) for d in (1, 2, 3))),
            ]
        )
        self.narrow = nn.ModuleList(nn.Conv2d(a, b, 1) for a, b in ((96, 96), (96, 64), (64, 32)))
        self.up = nn.ModuleList(_conv(width, width) for width in (96, 64, 32))
        self.head = nn.Conv2d(32, CHANNELS, 3, padding=1)

    def forward(self, pages: Tensor) -> Tensor:
        x = functional.pixel_unshuffle(pages, 4).contiguous(memory_format=torch.channels_last)
        levels = []
        for stage in self.down:
            levels.append(x := stage(x))
        for narrow, stage, skip in zip(self.narrow, self.up, levels[-2::-1], strict=True):
            x = stage(skip + functional.interpolate(narrow(x), scale_factor=2.0))
        return self.head(x)
