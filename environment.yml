# From the repository's root: conda env create -f environment.yml
# The packages come through pip, so that conda users get the same pinned versions as `make`.
name: anomaly-lib
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[lab,cluster,test]
