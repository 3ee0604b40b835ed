"""Decoding image files into upright 8-bit pixels of bounded size."""

from collatio.imaging.decoding import decode, is_image
from collatio.imaging.picture import MAX_PIXELS, PIXEL_LIMIT, Picture, check_size
from collatio.imaging.tiff import page_frames

__all__ = ["MAX_PIXELS", "PIXEL_LIMIT", "Picture", "check_size", "decode", "is_image", "page_frames"]
