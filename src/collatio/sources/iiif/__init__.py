"""IIIF Presentation 2 and 3 manifests, and the images that they name."""

from collatio.sources.iiif.manifest import NotAManifest, manifest_scans

__all__ = ["NotAManifest", "manifest_scans"]
